#pragma once

#include <string>
#include <vector>

#include "profsim/verdict.hpp"
#include "report/terminal.hpp"
#include "search/fuzz/fuzz.hpp"

namespace profsim {

struct FuzzReport {
  FuzzOutcome outcome;
  PolicyKind policy = PolicyKind::upstream;
  std::int64_t seed = 0;
  double seconds = 0;
  bool of_users_job = false;
  std::vector<std::string> variations;
  std::string replay;

  /// A run that checked nothing fails. One that could not follow a variant of the user's job cannot tell.
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] std::string text(const Palette& palette) const;
  [[nodiscard]] std::string json() const;
};

/// The report for a job that cannot be followed even as it stands.
std::string cannot_fuzz_json(std::string_view reason);

}  // namespace profsim
