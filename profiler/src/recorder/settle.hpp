#pragma once

#include <cstddef>

#include "recorder/recording.hpp"

namespace profsim::recorder {

/// Makes a recording fit to write, in place: keeps its first `step_count` steps, leaves out what belongs to
/// none of them, makes each thread's spans nest, and ties GPU work to its launch, range and step.
void settle(Recording& recording, std::size_t step_count);

}  // namespace profsim::recorder
