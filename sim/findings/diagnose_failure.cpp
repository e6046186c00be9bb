#include <fmt/core.h>

#include <numeric>

#include "findings/diagnose.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

std::string key_of_failure(const Scenario& scenario, const Result& result) {
  if (!result.failure->key.empty()) return result.failure->key;
  if (scenario.host == Host::script) {
    const auto& counts = result.call_counts.values;
    return fmt::format("script.{}", std::accumulate(counts.begin(), counts.end(), result.batch_count()) - 1);
  }
  return result.fails_with(JobError::invalid_state) ? "profiler.schedule" : "loop.then";
}

void diagnose_stale_range(Diagnosis& diagnosis) {
  const std::optional<StaleRange>& stale = diagnosis.result.stale_range;
  if (!stale || !behaviour_of(diagnosis.scenario.stack).stale_range_corrupts) return;
  diagnosis.add(
      Code::stale_range, Level::error,
      fmt::format("Lightning's range for {} opens in one recording and closes in a later one, {}. That "
                  "writes to freed memory, so the job may segfault",
                  stale->range == RangeKind::epoch ? "the epoch" : "the training batch",
                  describe(stale->moment)),
      "profiler.schedule", {Code::records_everything});
}

}  // namespace

void diagnose_failure(Diagnosis& diagnosis) {
  diagnose_stale_range(diagnosis);
  const Result& result = diagnosis.result;
  if (!result.failure || result.fails_with(JobError::injected_failure)) return;
  const Failure& failure = *result.failure;
  const std::string key = key_of_failure(diagnosis.scenario, result);
  const std::string when = describe(result.failure_moment);
  if (failure.error == JobError::invalid_state) {
    const bool stops_early = diagnosis.scenario.host == Host::megatron;
    const bool unprepared = result.warnings[StackWarning::record_then_warmup].has_value();
    return diagnosis.add(
        Code::recorder_misused, Level::error,
        fmt::format("{} {}{}. From there PyTorch may segfault, raise or go on", failure.cause, when,
                    unprepared    ? ", since PyTorch does not prepare again when WARMUP follows RECORD"
                    : stops_early ? ", since Megatron-LM calls stop() at an absolute iteration, while its "
                                    "schedule counts from the resume"
                                  : ""),
        key);
  }
  std::string message = fmt::format("the job fails {} ({}): {}", when, name(failure.error), failure.cause);
  if (failure.error == JobError::invalid_schedule && diagnosis.scenario.host == Host::torchtitan) {
    message += " (wait is profile_freq less profiler_warmup and profiler_active)";
  } else if (failure.error == JobError::invalid_schedule && diagnosis.scenario.host == Host::megatron) {
    message += " (active is --profile-step-end less --profile-step-start)";
  }
  if (failure.error != JobError::no_profile)
    return diagnosis.add(Code::job_fails, Level::error, message, key);
  if (uses_lightning_wrapper(diagnosis.scenario)) message += " in that Trainer call";
  if (diagnosis.result.recorded_batch_count > 0)
    return diagnosis.add(Code::job_fails, Level::error, message, key);
  diagnosis.add(Code::job_fails, Level::error, message, key, {Code::no_trace});
}

}  // namespace profsim
