#pragma once

#include "search/properties/checker.hpp"
#include "search/properties/coverage.hpp"
#include "world/world.hpp"

namespace profsim {

/// The profiler that a search examines. By default that is the shipped one; tests plant their bugs here.
struct Subject {
  RunOptions options;

  /// Runs the job from start to end. The checker keeps the scenario by reference.
  [[nodiscard]] Checker checker(const Scenario& scenario, RowCoverage* coverage = nullptr) const;
};

}  // namespace profsim
