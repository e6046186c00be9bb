#pragma once

#include "search/verify/bounds.hpp"
#include "search/verify/exploration.hpp"

namespace profsim {

/// Runs every Lightning job within the bounds that has this profiler. docs/verify.md lists what varies.
Exploration run_lightning_jobs(const ProfilerSpec& profiler, const Bounds& bounds, const Subject& subject);

}  // namespace profsim
