#pragma once

#include "document/node.hpp"
#include "result/result.hpp"

namespace profsim {

/// Packed traces suit `to_json` alone, and take a small part of the memory.
enum class TraceForm : std::uint8_t { nodes, packed };

/// The result in the shape of `check --format json`: error, warnings, summary, timeline, trace_count, traces,
/// and `truncated` if a list was cut.
Node result_tree(const Result& result, TraceForm form = TraceForm::nodes);

Node spans_node(const BatchList& batches);

/// The trace's labels, up to `longest_list` of them.
std::vector<std::int64_t> step_labels(const Trace& trace);

}  // namespace profsim
