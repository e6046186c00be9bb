#pragma once

#include "hosts/host.hpp"

// The parts of a host whose user writes the loop, as the `loop` section describes it.
namespace profsim::usual {

HostModel loop_model(std::string_view name);

/// One `with` block, without the calls after it.
void run_block(const Scenario& job, World& world);
void run_later_calls(const Scenario& job, World& world);

/// Validation whose batches the scenario does not count. Those that it counts run as a phase of their own.
std::optional<SideWork> uncounted_validation(const Scenario& job);
void skip_loop_validation(Scenario& job, const Result& result);

}  // namespace profsim::usual
