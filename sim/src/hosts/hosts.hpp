#pragma once

#include "scenario/scenario.hpp"
#include "world/world.hpp"

// A host turns a scenario into events. It knows nothing of the policy that they reach.
namespace profsim {

/// Runs the scenario's host to the end of the job.
void run_host(const Scenario& scenario, World& world);

void run_loop_host(const Scenario& scenario, World& world);
void run_lightning_host(const Scenario& scenario, World& world);

}  // namespace profsim
