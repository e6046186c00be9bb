#pragma once

#include <cstddef>

#include "recorder/recording.hpp"

namespace profsim::recorder {

/// Makes a recording fit to write, in place: keeps its first `step_count` steps, leaves out what belongs to
/// none of them, makes each thread's spans nest, ties GPU work to its launch, range and step, and keeps each
/// stream's work from overlapping.
/// Calls end up in order of their ids, and work in order of its start.
void settle(Recording& recording, std::size_t step_count);

}  // namespace profsim::recorder
