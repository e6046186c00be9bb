#include "record/recorded_trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "result/result_tree.hpp"

namespace profsim {
namespace {

struct PassRun {
  const recorder::RangeSpan* range;
  Span batch;
  workload::Pass pass;
  int kernel_count = 0;

  [[nodiscard]] const workload::PassFacts& facts() const {
    return workload::pass_facts[static_cast<std::size_t>(pass)];
  }
};

// In time order. Every range of such a recording is a pass.
std::vector<PassRun> passes_in(const recorder::Recording& recording) {
  std::vector<PassRun> passes;
  for (const recorder::RangeSpan& range : recording.ranges) {
    const std::string_view name = recording.names[range.name_index];
    const auto* facts = std::find_if(workload::pass_facts.begin(), workload::pass_facts.end(),
                                     [&](const auto& pass) { return name.ends_with(pass.name); });
    passes.push_back({&range, Span::parse(name.substr(0, name.find(' '))).value(),
                      static_cast<workload::Pass>(facts - workload::pass_facts.begin())});
  }
  return passes;
}

// The graph variant waits for each pass, so there a kernel runs while its range is open.
PassRun* pass_running_at(std::vector<PassRun>& passes, std::uint64_t time_ns) {
  const auto found = std::partition_point(passes.begin(), passes.end(),
                                          [&](const PassRun& run) { return run.range->end_ns < time_ns; });
  return found != passes.end() && found->range->start_ns <= time_ns ? &*found : nullptr;
}

}  // namespace

std::string pass_range_name(BatchId batch, workload::Pass pass) {
  return fmt::format("{} {}", batch.text(), workload::pass_facts[static_cast<std::size_t>(pass)].name);
}

RecordedTrace read_kernels(const recorder::Recording& recording) {
  RecordedTrace trace;
  for (const recorder::StepSpan& step : recording.steps) trace.steps.push_back(step.number);
  trace.missing_record_count = recording.dropped_count + recording.incomplete_count;

  std::vector<PassRun> passes = passes_in(recording);
  std::unordered_map<std::uint32_t, PassRun*> by_external_id;
  for (PassRun& run : passes) by_external_id.emplace(run.range->external_id, &run);
  for (const recorder::GpuWork& kernel : recording.work) {
    if (kernel.kind != recorder::GpuWork::Kind::kernel) continue;
    const std::string& name = recording.names[kernel.name_index];
    // The driver may run a graph's memset as a kernel of its own.
    if (kernel.graph != 0 && name.starts_with("memset")) continue;
    ++trace.kernel_count;
    PassRun* run = by_external_id[kernel.external_id];
    if (!kernel.has_launch && kernel.graph != 0) {
      run = pass_running_at(passes, kernel.start_ns + (kernel.end_ns - kernel.start_ns) / 2);
    }
    if (run != nullptr && name.find(run->facts().name) != std::string::npos) {
      ++run->kernel_count;
    } else {
      trace.faults.push_back(fmt::format("the kernel {} belongs to no batch of the trace", name));
    }
  }

  for (const PassRun& run : passes) {
    if (run.kernel_count != run.facts().kernel_count) {
      trace.faults.push_back(fmt::format("{} has {} of its {} kernels",
                                         pass_range_name(run.batch.first(), run.pass), run.kernel_count,
                                         run.facts().kernel_count));
    }
    if (run.kernel_count == 0 || run.pass == workload::Pass::update) continue;
    (run.pass == workload::Pass::forward ? trace.batches : trace.backward_batches).append(run.batch);
  }
  return trace;
}

std::vector<std::string> differences(const std::vector<RecordedTrace>& traces, const Result& predicted) {
  std::vector<std::string> lines;
  if (std::ssize(traces) != predicted.trace_count) {
    lines.push_back(
        fmt::format("traces: {} written, but {} predicted", traces.size(), predicted.trace_count));
  }
  for (std::size_t index = 0; index < std::min(traces.size(), predicted.traces.size()); ++index) {
    const RecordedTrace& trace = traces[index];
    const Trace& expected = predicted.traces[index];
    const auto add = [&](const std::string& line) {
      lines.push_back(fmt::format("trace {}: {}", index + 1, line));
    };
    if (trace.batches != expected.batches) {
      add(fmt::format("holds {}, but {} was predicted", trace.batches.text(), expected.batches.text()));
    }
    std::vector<std::int64_t> steps = trace.steps;
    steps.resize(std::min(steps.size(), longest_list));
    if (const auto labels = step_labels(expected); steps != labels) {
      add(fmt::format("has the steps [{}], but [{}] were predicted", fmt::join(steps, ", "),
                      fmt::join(labels, ", ")));
    }
    if (trace.faults.empty()) continue;
    add(trace.faults.front() +
        (trace.faults.size() > 1 ? fmt::format(" (and {} more)", trace.faults.size() - 1) : ""));
  }
  return lines;
}

}  // namespace profsim
