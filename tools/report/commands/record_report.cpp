#include "report/commands/record_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "hosts/scenario_tree.hpp"
#include "result/result_tree.hpp"

namespace profsim {
namespace {

bool lacks_records(const RecordedJob& job) {
  return std::ranges::any_of(job.traces, [](const auto& trace) { return trace.missing_record_count > 0; });
}

std::string describe_recorded(const RecordedTrace& trace) {
  std::string text = trace.batches.text() + (trace.partial ? " (partial)" : "") + ": " +
                     counted(trace.kernel_count, "kernel");
  if (!trace.backward_batches.empty() && trace.backward_batches != trace.batches) {
    text += ", with the backward pass of " + trace.backward_batches.text();
  }
  if (trace.missing_record_count > 0)
    text += fmt::format("; {} records are missing", trace.missing_record_count);
  return text;
}

Node recorded_node(const RecordedTrace& trace) {
  Node node = Node::map();
  node.set("file", Node::string(trace.path));
  node.set("batches", spans_node(trace.batches));
  node.set("backward_batches", spans_node(trace.backward_batches));
  node.set("steps", list_of(trace.steps, Node::number));
  node.set("partial", Node::boolean(trace.partial));
  node.set("kernel_count", Node::number(trace.kernel_count));
  node.set("missing_record_count", Node::number(static_cast<std::int64_t>(trace.missing_record_count)));
  return node;
}

Node loss_node(std::optional<float> loss) {
  return loss ? Node::plain(fmt::format("{:.6f}", *loss)) : Node();
}

}  // namespace

Verdict RecordReport::verdict() const {
  if (predicted.failure && !predicted.fails_with(JobError::injected_failure)) return Verdict::failed;
  if (lacks_records(job)) return Verdict::cannot_tell;
  return differences.empty() ? Verdict::passed : Verdict::failed;
}

std::string RecordReport::text(const Palette& palette) const {
  std::string text = fmt::format("Ran {} on {}", counted(job.batch_count, "batch", "batches"),
                                 device == "sim" ? "the simulated device" : "the GPU");
  if (job.first_loss)
    text += fmt::format("; training loss {:.3f} -> {:.3f}", *job.first_loss, *job.last_loss);
  text += "\n\n";
  for (const RecordedTrace& trace : job.traces) {
    text += printable(trace.path) + "\n" + wrapped("  ", describe_recorded(trace), 2);
  }
  if (!job.traces.empty()) text += "\n";
  if (predicted.failure) text += wrapped("The job fails: ", predicted.failure->cause, 2);
  for (const std::string& difference : differences) text += wrapped("differs: ", difference, 2);
  if (lacks_records(job))
    return text + palette.paint(Ink::yellow, "Cannot tell") + ": records are missing.\n";
  if (!differences.empty()) return text + palette.paint(Ink::red, "Not as predicted") + ".\n";
  if (job.traces.empty()) return text + "No trace, as predicted. `profsim check` says why.\n";
  return text + palette.paint(Ink::green, "As predicted") + ": " + counted(std::ssize(job.traces), "trace") +
         ".\n";
}

Node RecordReport::tree() const {
  Node tree = Node::map();
  tree.set("format", Node::number(1));
  tree.set("device", Node::string(device));
  tree.set("error", predicted.failure ? name_node(predicted.failure->error) : Node());
  tree.set("batch_count", Node::number(job.batch_count));
  tree.set("first_loss", loss_node(job.first_loss));
  tree.set("last_loss", loss_node(job.last_loss));
  tree.set("trace_count", Node::number(std::ssize(job.traces)));
  tree.set("traces", list_of(job.traces, recorded_node));
  tree.set("differences", list_of(differences, Node::string));
  return tree;
}

}  // namespace profsim
