#include "findings/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

bool is_set_up_to_write(const Scenario& scenario) {
  const auto& calls = scenario.host == Host::script ? scenario.script : scenario.loop.then;
  return effective_handler(scenario) != Handler::none ||
         (scenario.host == Host::accelerate && scenario.accelerate.output_trace_dir) ||
         std::ranges::count(calls, Call::export_chrome_trace) > 0;
}

}  // namespace

bool Diagnosis::has(Code code) const {
  const std::optional<Detection> detection = rule_of(code).detect(*this);
  return detection && !detection->is_aside;
}

bool Diagnosis::is_conclusive() const {
  if (!result.failure) return !result.unknown;
  const JobError error = result.failure->error;
  return error == JobError::no_profile || error == JobError::injected_failure ||
         error == JobError::trace_already_saved;
}

bool Diagnosis::yields_nothing() const {
  if (result.trace_count > result.empty_traces.count || !uses_recorder(scenario) || !is_conclusive())
    return false;
  return result.recorded_batch_count == 0 || is_set_up_to_write(scenario);
}

bool Diagnosis::profiles_known_batches() const {
  return !result.unknown && profiling_is_on(scenario) && result.batch_count() > 0;
}

bool Diagnosis::follows_schedule() const {
  return !result.warnings[StackWarning::default_schedule_overridden] && schedule_options(scenario);
}

std::string Diagnosis::key_of_failure() const {
  if (!result.failure->key.empty()) return result.failure->key;
  if (scenario.host == Host::script) {
    const auto& counts = result.call_counts.values;
    return fmt::format("script.{}", std::accumulate(counts.begin(), counts.end(), result.batch_count()) - 1);
  }
  return result.fails_with(JobError::invalid_state) ? "profiler.schedule" : "loop.then";
}

}  // namespace profsim
