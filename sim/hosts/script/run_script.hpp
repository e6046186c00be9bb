#pragma once

#include "world/world.hpp"

namespace profsim {

/// Makes the script's calls. Once one raises, only the stops that the exception's way out runs are made.
void run_script(const Scenario& scenario, World& world);

/// The same for calls that a host has worked out, which no key of the scenario holds.
/// `profiler_is_off` is for batches that run before the host starts its profiler, or after it stops it.
void run_calls(const Scenario& scenario, const Script& calls, World& world, bool profiler_is_off = false);

}  // namespace profsim
