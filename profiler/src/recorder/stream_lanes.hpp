#pragma once

#include <deque>

#include "recorder/recording.hpp"

namespace profsim::recorder {

/// Work on one stream can overlap, and viewers drop a span that overlaps another on its track. This clips the
/// end of work that runs just into the next, and gives another lane to work that really runs beside it.
/// The work must be in order of its start.
void assign_lanes(std::deque<GpuWork>& all_work);

}  // namespace profsim::recorder
