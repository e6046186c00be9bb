#pragma once

#include "scenario/scenario.hpp"
#include "world/world.hpp"

// A host turns a scenario into events. It knows nothing of the policy that they reach.
namespace profsim {

/// Runs the scenario's host to the end of the job.
void run_host(const Scenario& scenario, World& world);

void run_loop_host(const Scenario& scenario, World& world);
void run_lightning_host(const Scenario& scenario, World& world);
void run_torchtitan_host(const Scenario& scenario, World& world);
void run_torchtune_host(const Scenario& scenario, World& world);
void run_megatron_host(const Scenario& scenario, World& world);
void run_accelerate_host(const Scenario& scenario, World& world);

/// The scenario must give `data.train`.
std::int64_t torchtune_updates_per_epoch(const Scenario& scenario);

/// The gaps that the answer depends on. With profiling off, that is only those that could turn it on.
std::vector<Gap> open_gaps(const Scenario& scenario);

}  // namespace profsim
