#pragma once

#include <array>
#include <cstddef>

#include "profsim/phase.hpp"

namespace profsim {

inline constexpr std::array all_phases{Phase::train, Phase::sanity, Phase::val, Phase::test, Phase::predict};

/// One value for each phase.
template <class Value>
struct PerPhase {
  std::array<Value, all_phases.size()> values{};

  constexpr Value& operator[](Phase phase) { return values[static_cast<std::size_t>(phase)]; }
  constexpr const Value& operator[](Phase phase) const { return values[static_cast<std::size_t>(phase)]; }
  bool operator==(const PerPhase&) const = default;
};

}  // namespace profsim
