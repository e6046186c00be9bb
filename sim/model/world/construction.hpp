#pragma once

#include "world/stage.hpp"

namespace profsim {

/// Builds the schedule and the profiler's arguments as the job's own set-up would. Returns false, having told
/// the observers why, if the job gets no further.
bool construct_profiler(Stage& stage, const Scenario& scenario, Schedule& schedule);

}  // namespace profsim
