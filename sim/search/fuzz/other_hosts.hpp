#pragma once

#include "scenario/scenario.hpp"
#include "search/fuzz/generator.hpp"

namespace profsim {

/// Draws the keys of torchtitan, torchtune or Megatron-LM, the schedule among them. No number of the schedule
/// is much above `size`.
void draw_host_with_own_keys(Generator& generator, std::int64_t size, Scenario& scenario);

}  // namespace profsim
