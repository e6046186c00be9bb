#pragma once

#include "result/result.hpp"
#include "scenario/scenario.hpp"
#include "world/world.hpp"

namespace profsim {

/// Runs the job from its first event to its last, and tells the observers. Returns the budget that it spent.
std::int64_t run_job(const Scenario& scenario, Observers observers, const RunOptions& options = {});

/// Runs the job and writes down what happens.
Result simulate(const Scenario& scenario, const RunOptions& options = {});

/// The gaps that the answer depends on. With profiling off, that is only those that could turn it on.
std::vector<Gap> open_gaps(const Scenario& scenario);

}  // namespace profsim
