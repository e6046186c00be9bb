#pragma once

#include "search/verify/bounds.hpp"
#include "search/verify/exploration.hpp"

namespace profsim {

/// Runs every job within the bounds that has this profiler, of each trainer that lists its jobs.
Exploration run_trainer_jobs(const ProfilerSpec& profiler, const Bounds& bounds, const Subject& subject);

}  // namespace profsim
