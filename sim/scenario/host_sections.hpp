#pragma once

#include "document/node.hpp"
#include "scenario/scenario.hpp"

// The part of a scenario's document that docs/hosts.md and docs/configs.md describe.
namespace profsim {

/// Reads all but the schedule keys. Throws BadInput.
void read_host_sections(const Node& root, Scenario& scenario);

/// Moves the schedule that `root` holds into the host's own keys, where those can give it.
void write_host_sections(const Scenario& scenario, Node& root);

}  // namespace profsim
