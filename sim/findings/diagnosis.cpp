#include "findings/diagnosis.hpp"

#include <algorithm>

#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

bool is_set_up_to_write(const Diagnosis& job) {
  const Scenario& scenario = job.scenario;
  const bool exports = scenario.host == Host::script
                           ? job.script.exports_trace
                           : std::ranges::count(scenario.loop.then, Call::export_chrome_trace) > 0;
  return exports || effective_handler(scenario) != Handler::none ||
         (scenario.host == Host::accelerate && scenario.accelerate.output_trace_dir);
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

bool Diagnosis::knows_possible_calls() const {
  return result.unknown && result.unknown->kind != Unknown::Kind::over_budget && !result.ending_key.empty() &&
         script.round_count > 0 && !script.escapes && !scenario.profiler.schedule_unread &&
         scenario.profiler.policy == PolicyKind::upstream;
}

bool Diagnosis::yields_nothing() const {
  if (result.trace_count > result.empty_traces.count || !uses_recorder(scenario) || !is_conclusive())
    return false;
  return result.recorded_batch_count == 0 || is_set_up_to_write(*this);
}

bool Diagnosis::profiles_known_batches() const {
  return !result.unknown && profiling_is_on(scenario) && result.batch_count() > 0;
}

bool Diagnosis::follows_schedule() const {
  return !result.warnings[StackWarning::default_schedule_overridden] && schedule_options(scenario);
}

std::string Diagnosis::key_of_failure() const {
  if (!result.failure->key.empty()) return result.failure->key;
  if (!result.ending_key.empty()) return result.ending_key;
  return result.fails_with(JobError::invalid_state) ? "profiler.schedule" : "loop.then";
}

}  // namespace profsim
