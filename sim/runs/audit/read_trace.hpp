#pragma once

#include "findings/trace_facts.hpp"

namespace profsim {

/// Streams a `.json` or `.json.gz` trace in bounded memory. A fault is reported in the facts, never thrown.
TraceFacts read_trace(const std::filesystem::path& path);

}  // namespace profsim
