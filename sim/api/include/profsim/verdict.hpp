#pragma once

#include <cstdint>

namespace profsim {

/// The values are the exit codes of the `profsim` command.
enum class Verdict : std::uint8_t { passed = 0, failed = 1, bad_input = 2, cannot_tell = 3 };

/// Bad input beats a failure, which beats "cannot tell".
constexpr Verdict worst(Verdict first, Verdict second) {
  if (first == Verdict::bad_input || second == Verdict::bad_input) return Verdict::bad_input;
  if (first == Verdict::failed || second == Verdict::failed) return Verdict::failed;
  return first == Verdict::passed ? second : first;
}

}  // namespace profsim
