#pragma once

#include "recorder/recording.hpp"

namespace profsim::recorder {

/// Ties GPU work to its launch, range and step, and leaves out the work and calls of no step. The calls must
/// have their external ids, and end up in order of their correlation ids.
void link_work(Recording& recording);

}  // namespace profsim::recorder
