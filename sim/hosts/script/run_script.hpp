#pragma once

#include "world/world.hpp"

namespace profsim {

/// Makes the script's calls. Once one raises, only the stops that the exception's way out runs are made.
void run_script(const Scenario& scenario, World& world);

}  // namespace profsim
