#include "result/result_tree.hpp"

#include "document/emit.hpp"
#include "scenario/values.hpp"

namespace profsim {
namespace {

bool is_cut(const Trace& trace) {
  return trace.batches.truncated || trace.label_count() > static_cast<std::int64_t>(longest_list);
}

Node trace_node(const Trace& trace) {
  Node node = Node::map();
  node.set("batches", spans_node(trace.batches));
  node.set("steps", list_of(step_labels(trace), Node::number));
  if (trace.partial) node.set("partial", Node::boolean(true));
  if (is_cut(trace)) node.set("truncated", Node::boolean(true));
  return node;
}

Node timeline_node(const TimelineEntry& entry) {
  Node node = Node::map();
  node.set("batches", Node::string(entry.batches.text()));
  node.set("action", name_node(entry.action));
  return node;
}

}  // namespace

Node spans_node(const BatchList& batches) {
  return list_of(batches.spans, [](const Span& span) { return Node::string(span.text()); });
}

std::vector<std::int64_t> step_labels(const Trace& trace) {
  std::vector<std::int64_t> labels;
  for (const StepRun& run : trace.steps) {
    for (std::int64_t offset = 0; offset < run.count && labels.size() < longest_list; ++offset) {
      labels.push_back(run.first_step + offset);
    }
  }
  return labels;
}

Node result_tree(const Result& result, TraceForm form) {
  Node tree = Node::map();
  tree.set("error", result.failure ? name_node(result.failure->error) : Node());
  Node& warnings = tree.set("warnings", Node::list());
  for (const StackWarning warning : all_of<StackWarning>) {
    if (result.warnings[warning]) warnings.push_back(name_node(warning));
  }
  tree.set("summary", result.summary ? spans_node(*result.summary) : Node());
  tree.set("timeline", list_of(result.timeline, timeline_node));
  tree.set("trace_count", result.has_endless_traces() ? Node() : Node::number(result.trace_count));
  if (result.endless) tree.set("endless", Node::boolean(true));

  Node& traces = tree.set("traces", Node::list());
  bool truncated =
      result.timeline_truncated || result.endless || (result.summary && result.summary->truncated);
  for (const Trace& trace : result.traces) {
    traces.push_back(form == TraceForm::packed ? packed_json(trace_node(trace)) : trace_node(trace));
    truncated |= is_cut(trace);
  }
  if (truncated || std::ssize(traces.items) < result.trace_count) tree.set("truncated", Node::boolean(true));
  return tree;
}

}  // namespace profsim
