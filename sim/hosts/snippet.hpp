#pragma once

#include <string>

#include "hosts/dialect.hpp"

// The way back from a scenario to the user's own config.
namespace profsim {

/// The lines that give `after` its schedule, changed or not, in any dialect.
std::string schedule_snippet(const Dialect& dialect, const Scenario& before, const Scenario& after);

/// The values of a scenario's section that are new or different.
Node changes_in(std::string_view section, const Scenario& before, const Scenario& after);

inline bool turns_on(const Scenario& before, const Scenario& after) {
  return after.profiler.enabled && !before.profiler.enabled;
}

}  // namespace profsim
