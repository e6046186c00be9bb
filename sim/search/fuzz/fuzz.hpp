#pragma once

#include <functional>

#include "findings/finding.hpp"
#include "search/counterexamples/counterexample.hpp"
#include "search/counterexamples/subject.hpp"
#include "search/fuzz/cases.hpp"

namespace profsim {

struct FuzzOptions {
  std::uint64_t seed = 0;
  std::int64_t case_count = 0;
  std::size_t thread_count = 1;
  /// Asked on the calling thread, many times a second, with the number of cases begun. False ends the run
  /// early; the cases that ran are then those that a run with their count would have.
  std::function<bool(std::int64_t)> carry_on;
  Subject subject;
};

/// It depends on the seed and the case count alone.
struct FuzzOutcome {
  std::int64_t case_count = 0;
  std::int64_t failing_count = 0;
  std::int64_t refused_count = 0;               ///< the stack itself would refuse these jobs
  std::int64_t inconclusive_count = 0;          ///< the simulator could not follow these to their end
  std::vector<Counterexample> counterexamples;  ///< one for each violation, by property
  RowCoverage rows;
  std::int64_t diagnosed_count = 0;  ///< the sample of cases that `findings` comes from
  PerChoice<Code, bool> findings;

  [[nodiscard]] std::int64_t checked_count() const { return case_count - refused_count - inconclusive_count; }
};

/// Checks each case, and shrinks a few of the smallest that show each violation.
FuzzOutcome fuzz(const Cases& cases, const FuzzOptions& options);

}  // namespace profsim
