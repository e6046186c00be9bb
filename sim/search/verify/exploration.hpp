#pragma once

#include <map>

#include "search/counterexamples/subject.hpp"

namespace profsim {

/// What a search, or several together, came to.
struct Exploration {
  std::int64_t state_count = 0;
  std::int64_t transition_count = 0;
  std::int64_t job_count = 0;
  bool closed = true;  ///< nothing within the bounds was left out
  RowCoverage rows;
  /// Each was run from its start, and seen to show its violation.
  std::map<Violation, Scenario> shortest;
  /// Seen in a search, on no path that one schedule could take.
  std::vector<Violation> unconfirmed;

  /// Keeps the example unless there is one as short.
  void offer(const Violation& violation, const Scenario& scenario);
  void add(const Exploration& later);
};

}  // namespace profsim
