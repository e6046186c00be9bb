#pragma once

#include "scenario/scenario.hpp"

namespace profsim {

/// How much a reader has to take in. What only the simulator can stage, such as a failing device, weighs
/// most, so that a counterexample can be tried on the real stack wherever that is possible.
std::int64_t weight_of(const Scenario& scenario);

}  // namespace profsim
