#pragma once

#include <string>

#include "scenario/scenario.hpp"

namespace profsim {

/// The Python that turns the one job into the other. `variable` is what the source calls the profiler.
/// `step_hook` is empty unless a trainer runs the batches.
std::string python_fix(const Scenario& before, const Scenario& after, const std::string& variable,
                       const std::string& step_hook);

}  // namespace profsim
