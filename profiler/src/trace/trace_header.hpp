#pragma once

#include "trace/chrome_trace.hpp"
#include "trace/json_text.hpp"

namespace profsim::recorder {

/// The time that a trace's `ts` values count from.
std::uint64_t base_time_ns(const Recording& recording);

/// Writes the opening brace and every top-level member that comes before `traceEvents`.
void write_trace_header(const Recording& recording, const TraceLabel& label, JsonText& text);

}  // namespace profsim::recorder
