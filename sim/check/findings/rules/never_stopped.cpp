#include "findings/call_edits.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::never_stopped {
namespace {

/// With no schedule, a profiler records from its start for as long as it lives.
bool records_without_end(const Diagnosis& job) {
  const ScheduleSpec::Kind kind = job.scenario.profiler.schedule.kind;
  return job.knows_possible_calls() && !job.script.stops &&
         (kind == ScheduleSpec::Kind::not_passed || kind == ScheduleSpec::Kind::none);
}

std::optional<Detection> detect(const Diagnosis& job) {
  const bool is_seen = job.result.ends_recording && !job.result.failure;
  if (!is_seen && !records_without_end(job)) return std::nullopt;
  return Detection{
      "the program ends while the profiler records, so that window is lost and Python may crash as it exits",
      job.script.last_start_key.empty() ? "profiler" : job.script.last_start_key};
}

Remedies remedies(const Diagnosis& job) {
  return remedy::in_host_terms(
      job, remedy::window_changes(
               {{"call stop() when the work is done, or use a with block", edit::stop_at_the_end}}));
}

}  // namespace

extern const Rule rule{
    .since = 2,
    .level = Level::error,
    .explanation =
        {.summary = "The program ends while a profiler records.",
         .cause = "A window is written when step() leaves it or stop() ends it. With neither, it is lost, "
                  "and PyTorch can crash while Python shuts down. Ending in a wait or a warm-up, or after "
                  "the last window, is harmless.",
         .fix = "Call stop() when the work is done, or use a with block, which does so on an exception too."},
    .detect = detect,
    .remedies = remedies,
    .messages = {segmentation_fault, segmentation_signal},
};

}  // namespace profsim::rules::never_stopped
