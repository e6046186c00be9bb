#include <fmt/core.h>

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
};

}  // namespace profsim::rules::recorder_misused
