#pragma once

#include <optional>

#include "document/node.hpp"
#include "scenario/scenario.hpp"

// torchtitan, torchtune and Megatron-LM each spell a schedule in keys of their own.
namespace profsim {

bool has_schedule_keys(Host host);

/// The schedule that the host builds from its section, which may be empty. Throws BadInput.
ScheduleSpec schedule_from_keys(Host host, const Node& section);

/// The host's keys for this schedule, if there are any that give it in some release.
std::optional<Node> keys_for_schedule(Host host, const ScheduleSpec& schedule);

/// The key of the scenario's schedule that its release of the host lacks, if any.
std::optional<std::string> key_missing_from_release(const Scenario& scenario);

/// Whether the host, in the scenario's release, can be told to use the scenario's schedule.
bool host_can_express(const Scenario& scenario);

/// The host's own key for one such as "profiler.schedule.wait". Any other key is returned as it is.
std::string host_key_for(Host host, std::string_view key);

/// The member of a Stack that holds this host's release; null for a plain loop or script.
Version Stack::*release_of(Host host);

}  // namespace profsim
