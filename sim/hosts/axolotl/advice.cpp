#include <fmt/format.h>

#include "document/spelling.hpp"
#include "hosts/axolotl/axolotl.hpp"
#include "hosts/terms.hpp"

namespace profsim::hosts::axolotl {
namespace {

/// The steps that `profiler_steps` was meant to capture, at least one.
std::int64_t window_length(const Spec& spec) {
  return std::max<std::int64_t>(stop_step(spec) - start_step(spec), 1);
}

void capture(Scenario& job, std::int64_t start, std::int64_t step_count) {
  spec_of(job).profiler_steps_start = start;
  spec_of(job).profiler_steps = step_count + 1;
}

Reason why_profiling_is_off(const Scenario& job, const Result& /*result*/) {
  if (job.stack.host < first_with_trace)
    return {"before " + first_with_trace.text() + ", Axolotl's profiler_steps takes only a memory snapshot"};
  return {spec_of(job).profiler_steps == 0 ? "profiler_steps is not set" : ""};
}

Reason why_nothing_is_recorded(const Scenario& job, const Result& result) {
  const std::int64_t start = start_step(spec_of(job));
  if (start < job.resume_step) {
    return {fmt::format("the profiler starts only when exactly {} done, and the run resumes after {}",
                        counted(start, "step is", "steps are"), grouped(job.resume_step)),
            "axolotl.profiler_steps_start"};
  }
  if (result.failure) return {"the job fails before the profiler records a batch", "faults"};
  const std::int64_t total = total_steps(spec_of(job), *epochs_of(job));
  if (start < total) return {};
  return {fmt::format("the profiler starts with step {}, and the run has {}", grouped(start + 1),
                      counted(total, "step")),
          "axolotl.profiler_steps_start"};
}

Reason how_ranks_share_names(const Scenario& job, const Result& /*result*/) {
  return {fmt::format("all {} ranks write profiler_trace.json, so a shared disk keeps one rank's trace, or a "
                      "mix of several",
                      grouped(*job.ranks)),
          "ranks"};
}

Reason how_window_is_cut(const Scenario& job, const Result& result) {
  const Spec& spec = spec_of(job);
  if (result.trace_count == 0 || result.unknown || !stops_in_time(spec)) return {};
  const std::int64_t total = total_steps(spec, *epochs_of(job));
  if (stop_step(spec) <= total) return {};
  return {fmt::format("training ends after {} of the window's {}", grouped(total - start_step(spec)),
                      counted(window_length(spec), "step")),
          "axolotl.profiler_steps"};
}

Reason how_window_overruns(const Scenario& job, const Result& result) {
  const Spec& spec = spec_of(job);
  const bool overruns = result.unknown ? job.gaps.empty() && job.resume_step <= start_step(spec)
                                       : result.recorded_batch_count > spec.gradient_accumulation_steps;
  if (stops_in_time(spec) || !overruns) return {};
  return {fmt::format("with profiler_steps: {}, the step that Axolotl stops at has ended before the profiler "
                      "starts, so it records until training ends, with stacks and shapes, all held in memory",
                      spec.profiler_steps),
          "axolotl.profiler_steps"};
}

void turn_on(Scenario& job, const Result& /*result*/) {
  if (spec_of(job).profiler_steps == 0) spec_of(job).profiler_steps = 3;
}

void place_window(Scenario& job, const Span& batches) {
  const std::optional<Epochs> epochs = epochs_of(job);
  if (!epochs) return;
  const std::int64_t start = epochs->step_after(job.resume_step, batches.first_index);
  capture(job, start, epochs->step_after(job.resume_step, batches.last().index) - start + 1);
}

void capture_one_step(Scenario& job, const Result& /*result*/) {
  if (!stops_in_time(spec_of(job))) capture(job, start_step(spec_of(job)), 1);
}

void count_from_resume(Scenario& job, const Result& /*result*/) {
  const Spec& spec = spec_of(job);
  if (start_step(spec) < job.resume_step)
    capture(job, job.resume_step + start_step(spec), window_length(spec));
}

void fit_window(Scenario& job, const Result& /*result*/) {
  const std::optional<Epochs> epochs = epochs_of(job);
  const std::int64_t total = epochs ? total_steps(spec_of(job), *epochs) : 0;
  const std::int64_t count = std::min(window_length(spec_of(job)), total - job.resume_step);
  if (count > 0) capture(job, std::clamp(start_step(spec_of(job)), job.resume_step, total - count), count);
}

/// The steps of the window that come before an evaluation or the end of an epoch.
std::int64_t undisturbed_count(const Scenario& job, const Result& result) {
  if (result.traces.empty() || result.traces.front().batches.empty()) return window_length(spec_of(job));
  const Epochs epochs = *epochs_of(job);
  const std::int64_t start = start_step(spec_of(job));
  const std::int64_t last = epochs.step_after(start, result.traces.front().batches.spans.front().count - 1);
  return std::min(last - start + 1, epochs.step_count() - start % epochs.step_count());
}

void start_later(Scenario& job, const Result& result) {
  capture(job, start_step(spec_of(job)) + undisturbed_count(job, result), window_length(spec_of(job)));
}

void stop_sooner(Scenario& job, const Result& result) {
  capture(job, start_step(spec_of(job)), undisturbed_count(job, result));
}

std::string window_note(const Scenario& job, bool length_is_known) {
  const Spec& spec = spec_of(job);
  const std::string steps = fmt::format("{} {}", window_length(spec) == 1 ? "step" : "steps",
                                        LoggedSteps{start_step(spec) + 1, stop_step(spec)}.text());
  std::string text = fmt::format("Axolotl stops one step early, so profiler_steps: {} captures {}",
                                 spec.profiler_steps, steps);
  if (length_is_known) return text;
  return fmt::format("{}, of {} each, in any run of at least {}; an evaluation between them is recorded too",
                     text, counted(spec.gradient_accumulation_steps, "batch", "batches"),
                     counted(stop_step(spec), "step"));
}

std::vector<std::string> notes(const Scenario& job, const Node& /*document*/, const Result& result) {
  const Spec& spec = spec_of(job);
  std::vector<std::string> texts;
  if (result.failure || !job.gaps.empty()) return texts;
  const bool starts = result.unknown ? job.resume_step <= start_step(spec) : result.trace_count > 0;
  if (starts && stops_in_time(spec)) texts.push_back(window_note(job, !result.unknown));
  if (result.unknown) return texts;
  const Epochs epochs = *epochs_of(job);
  if (total_is_in_doubt(job, epochs)) {
    texts.push_back(fmt::format(
        "the run is taken to have {}, as it does if an epoch's last batch is full; if Axolotl logs another "
        "'Maximum number of steps', give that with --set axolotl.max_steps=N",
        counted(total_steps(spec, epochs), "step")));
  } else if (spec.sample_packing && spec.max_steps == 0) {
    texts.emplace_back(
        "with sample_packing the length of the run is an estimate, which the trace does not depend on");
  }
  return texts;
}

}  // namespace

Advice advice() {
  return {
      .why_profiling_is_off = why_profiling_is_off,
      .why_nothing_is_recorded = why_nothing_is_recorded,
      .how_ranks_share_names = how_ranks_share_names,
      .how_window_is_cut = how_window_is_cut,
      .how_window_overruns = how_window_overruns,
      .turn_on = turn_on,
      .for_window = {{"ask for 2 steps, which captures one", capture_one_step},
                     {"add the checkpoint's steps to profiler_steps_start", count_from_resume},
                     {"move the window to where it fits the run", fit_window},
                     {"open the window after that", start_later},
                     {"close the window before that", stop_sooner}},
      .for_rank_names = {{"profile on one GPU, since Axolotl has no key that names the file",
                          [](Scenario& job, const Result&) { job.ranks = 1; }, Remedy::Kind::changes_run}},
      .place_window = place_window,
      .window_size =
          [](const Scenario& job) {
            return stops_in_time(spec_of(job)) && spec_of(job).profiler_steps > 0
                       ? window_length(spec_of(job))
                       : 0;
          },
      .notes = notes};
}

}  // namespace profsim::hosts::axolotl
