#pragma once

#include <string>
#include <vector>

#include "hosts/dialect.hpp"
#include "readers/edit/config_editor.hpp"

// What differs between a job and its cure, for the dialects that write it.
namespace profsim {

/// The `--set` values that turn the one job into the other.
std::vector<std::string> settings_for(const Scenario& before, const Scenario& after);

/// The same as a scenario file that is laid over the job.
std::string settings_as_yaml(const std::vector<std::string>& settings);

/// The values of a scenario's section that are new, different or no longer unknown. One that goes away has
/// its default, or with none is null.
Node changes_in(std::string_view section, const Scenario& before, const Scenario& after);

/// Whether the cure has the profiler on, where the job has it off or may have.
bool turns_on(const Scenario& before, const Scenario& after);

inline bool mends_refusal(const Scenario& before, const Scenario& after) {
  return before.refusal && !after.refusal;
}

/// Whether the job lacks this key, or one inside it, and the cure does not.
bool settles(std::string_view key, const Scenario& before, const Scenario& after);

}  // namespace profsim
