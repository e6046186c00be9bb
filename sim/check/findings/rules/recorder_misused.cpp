#include <fmt/format.h>

#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"

namespace profsim::rules::recorder_misused {
namespace {

std::string known_reason(const Diagnosis& job) {
  if (job.result.warnings[StackWarning::record_then_warmup])
    return ", since PyTorch does not prepare again when WARMUP follows RECORD";
  const Reason own = job.ask_host(&Advice::why_recorder_is_misused);
  return own.text.empty() ? "" : ", since " + own.text;
}

std::optional<Detection> detect(const Diagnosis& job) {
  if (!job.result.fails_with(JobError::invalid_state)) return std::nullopt;
  return Detection{
      fmt::format("{} {}{}. From there PyTorch may segfault, raise or go on", job.result.failure->cause,
                  describe(job.result.failure_moment), known_reason(job)),
      job.key_of_failure()};
}

Remedies remedies(const Diagnosis& job) {
  return remedy::in_host_terms(
      job, {remedy::save_each_window, remedy::ordered_calls, remedy::one_window, remedy::drop_in});
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::error,
    .explanation = {.summary = "PyTorch's recorder is called out of order.",
                    .cause = "The order is prepare, start, stop. PyTorch breaks it when WARMUP follows "
                             "RECORD (it stops, and never prepares again), on a second start() or stop(), on "
                             "step() after stop(), and when a handler throws between two cycles. It may then "
                             "segfault, raise or go on, so nothing is predicted past that call.",
                    .fix = "End each window with RECORD_AND_SAVE, call start() and stop() once each, and "
                           "make a new profile object for each round."},
    .detect = detect,
    .causes = {{Code::nested_profiler}},
    .remedies = remedies,
    .messages = {{"Can't disable Kineto profiler", "invalid-state"},
                 {"disableProfiler called but no active profiling session", "invalid-state"},
                 {.text = "Expected debug info of type 2",
                  .shows = "invalid-state",
                  .place = KnownMessage::Place::near_profiler},
                 {"Expected profiler state set", "invalid-state"},
                 {"Profiler is already enabled", "invalid-state"},
                 {"Profiler must be initialized before starting trace", "invalid-state"},
                 {"Profiler must be initialized before stopping trace", "invalid-state"},
                 {"assert self.profiler is not None AssertionError", "invalid-state"},
                 {.text = "RECORD followed by WARMUP", .is_proof = false},
                 segmentation_fault,
                 segmentation_signal},
};

}  // namespace profsim::rules::recorder_misused
