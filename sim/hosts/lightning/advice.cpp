#include <fmt/format.h>

#include <algorithm>

#include "hosts/lightning/lightning.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::hosts::lightning {
namespace {

Reason why_profiling_is_off(const Scenario& job, const Result& /*result*/) {
  if (job.profiler.kind == ProfilerKind::pytorch)
    return {"trainer.profiler does not name the PyTorch profiler"};
  return {fmt::format("the {} profiler only times Lightning's hooks", name(job.profiler.kind))};
}

void skip_sanity_check(Scenario& job, const Result& result) {
  if (result.overview[Phase::sanity].batch_count() > 0) spec_of(job).num_sanity_val_steps = 0;
}

void skip_validation(Scenario& job, const Result& result) {
  if (result.overview[Phase::val].batch_count() + result.overview[Phase::sanity].batch_count() == 0) return;
  spec_of(job).limit_batches[Phase::val] = std::int64_t{0};
}

bool ends_in_training(const Trace& trace) {
  return !trace.cut_by_stop && !trace.batches.empty() && !trace.batches.truncated &&
         trace.batches.spans.back().phase == Phase::train;
}

std::vector<std::string> notes(const Scenario& job, const Node& /*document*/, const Result& result) {
  if (!uses_recorder(job)) {
    return {
        fmt::format("the {} profiler only times Lightning's hooks: it has no schedule and writes no trace",
                    name(job.profiler.kind))};
  }
  std::vector<std::string> texts;
  if (!has_trainers_wrapper(job)) return texts;
  if (job.ranks > 1 && result.trace_count > 0) {
    texts.emplace_back(
        "Lightning names files by the local rank, so on several nodes with one disk, traces differ only by "
        "their time");
  }
  if (const auto trace = std::ranges::find_if(result.traces, ends_in_training);
      trace != result.traces.end()) {
    texts.push_back(
        fmt::format("Lightning steps the profiler right after training_step, so the backward pass and "
                    "optimizer update of {} fall just outside its trace",
                    trace->batches.spans.back().last().text()));
  }
  return texts;
}

}  // namespace

Advice advice() {
  return {.why_profiling_is_off = why_profiling_is_off,
          .skip_sanity_check = skip_sanity_check,
          .skip_validation = skip_validation,
          .notes = notes};
}

}  // namespace profsim::hosts::lightning
