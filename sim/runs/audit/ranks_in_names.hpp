#pragma once

#include <vector>

#include "findings/trace_facts.hpp"

namespace profsim {

/// Gives each trace that does not state its rank the one in its file's name, such as "rank3_trace.json",
/// where that is a process's rank rather than, say, a LoRA adapter's.
void take_ranks_from_names(std::vector<TraceFacts>& traces);

}  // namespace profsim
