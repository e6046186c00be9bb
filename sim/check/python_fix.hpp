#pragma once

#include <string>

#include "scenario/scenario.hpp"

namespace profsim {

/// The Python that turns the one job into the other. `variable` is what the source calls the profiler.
std::string python_fix(const Scenario& before, const Scenario& after, const std::string& variable);

}  // namespace profsim
