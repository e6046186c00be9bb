#pragma once

#include <string>

#include "config/dialect.hpp"
#include "scenario/scenario.hpp"

// The way back from a scenario to the user's own config.
namespace profsim {

/// Whether a config of this dialect can be changed from the one job into the other.
bool can_write(Dialect dialect, const Scenario& before, const Scenario& after);

/// The lines that make that change, ready to paste. Empty if it is only a removal, or for a scenario file.
std::string config_snippet(Dialect dialect, const Scenario& before, const Scenario& after);

/// The same with the whole schedule, changed or not, and for a scenario file too.
std::string schedule_snippet(Dialect dialect, const Scenario& before, const Scenario& after);

/// A way to give Lightning's own profiler this schedule, for those who will not install ScheduledProfiler.
std::string stock_profiler_snippet(Dialect dialect, const Scenario& scenario);

}  // namespace profsim
