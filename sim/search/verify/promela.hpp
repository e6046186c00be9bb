#pragma once

#include <string>

#include "machine/tables.hpp"
#include "scenario/choices.hpp"

namespace profsim {

/// A model for Spin of one profiler with a handler, under any calls, faults and actions. Its transitions are
/// generated from the tables, and the rest is written apart from the simulator. Each assertion is named after
/// a property, with `_` for `-`.
std::string promela_model(PolicyKind policy, const Tables& machine = tables());

}  // namespace profsim
