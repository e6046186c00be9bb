#include <fmt/core.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "findings/diagnose.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

struct Reason {
  std::string text;
  std::string key;
};

bool is_set_up_to_write(const Scenario& scenario) {
  const auto& calls = scenario.host == Host::script ? scenario.script : scenario.loop.then;
  return effective_handler(scenario) != Handler::none ||
         (scenario.host == Host::accelerate && scenario.accelerate.output_trace_dir) ||
         std::ranges::count(calls, Call::export_chrome_trace) > 0;
}

/// The first step from `step` on that the schedule records, if there is one.
std::optional<std::int64_t> first_marked_step(const Scenario& scenario, std::int64_t step) {
  const Schedule schedule = make_schedule(scenario);
  for (std::size_t hop = 0; hop < 4 + scenario.profiler.schedule.actions.size(); ++hop) {
    if (records(schedule.action_at(step))) return step;
    if (schedule.steady_step_count(step) == Schedule::forever) break;
    step += schedule.steady_step_count(step);
  }
  return std::nullopt;
}

Reason why_nothing_is_recorded(const Scenario& scenario, const Result& result) {
  if (result.batch_count() == 0) return {"the job runs no batch", "host"};
  if (scenario.host == Host::script && result.call_counts[Call::start] == 0) {
    return {"start() is never called", "script"};
  }
  const std::optional<std::int64_t> first = first_marked_step(scenario, first_schedule_step(scenario));
  if (!first && first_schedule_step(scenario) > 0) {
    return {"the run resumes after the schedule's last window",
            runs_own_loop(scenario) ? "loop.resume_step" : "resume_step"};
  }
  if (!first) return {"the schedule has no step that records", "profiler.schedule"};
  const std::int64_t reached =
      scenario.host != Host::lightning
          ? first_schedule_step(scenario) +
                result.call_counts[Call::step] /
                    (scenario.host == Host::accelerate ? scenario.accelerate.blocks : 1)
          : std::ranges::max(result.longest_call.values);
  const bool last_step_opens_it = reached == *first && result.trace_count > 0;
  if (last_step_opens_it)
    return {fmt::format("the first window opens at step {}, just as the job ends", grouped(*first)),
            "profiler.schedule"};
  if (reached > *first || scenario.resume_epoch) {
    return {"no batch runs while the profiler records", "profiler.schedule"};
  }
  return {fmt::format("the first window opens at step {}, and {}", grouped(*first),
                      result.fails_with(JobError::injected_failure)
                          ? "the job raises " + describe(result.failure_moment)
                          : fmt::format("the job ends as the schedule reaches step {}", grouped(reached))),
          "profiler.schedule"};
}

Reason why_nothing_is_written(const Scenario& scenario, const Result& result) {
  if (scenario.host == Host::accelerate && result.trace_count > 0 && result.never_written) {
    return {"Accelerate exports only the last recording, and the next cycle's warm-up has replaced it",
            "profiler.schedule"};
  }
  if (result.left_open) return {"the profiler is never stopped, so its open window is not saved", "profiler"};
  if (result.dropped_by_schedule) return {"the schedule leaves RECORD without saving", "profiler.schedule"};
  if (result.lost_to_fault || result.fails_with(JobError::injected_failure)) {
    return {"a failure comes before anything is saved", "faults"};
  }
  return {"the recordings that hold batches are overwritten or never exported", "profiler.handler"};
}

void diagnose_step_never_called(Diagnosis& diagnosis) {
  const Scenario& scenario = diagnosis.scenario;
  const Result& result = diagnosis.result;
  const bool never = runs_own_loop(scenario) ? scenario.loop.step_call == StepCall::never
                                             : scenario.host == Host::script &&
                                                   std::ranges::count(scenario.script, Call::step) == 0;
  const Action first = make_schedule(scenario).action_at(0);
  if (!never || records(first) || result.batch_count() == 0 || result.recorded_batch_count > 0) return;
  diagnosis.add(
      Code::step_never_called, Level::error,
      fmt::format("step() is never called, so the schedule stays at step 0, which is {}, for all {}",
                  name(first), counted(result.batch_count(), "batch", "batches")),
      runs_own_loop(scenario) ? "loop.step_call" : "script");
}

}  // namespace

void diagnose_absence(Diagnosis& diagnosis) {
  const Scenario& scenario = diagnosis.scenario;
  const Result& result = diagnosis.result;
  if (!uses_recorder(scenario) || !diagnosis.is_conclusive()) return;
  if (result.trace_count > result.empty_traces.count) return;
  const bool recorded = result.recorded_batch_count > 0;
  if (recorded && !is_set_up_to_write(scenario)) return;

  diagnose_step_never_called(diagnosis);
  const bool uncalled = effective_handler(scenario) == Handler::uncalled;
  if (uncalled) {
    diagnosis.add(
        Code::handler_not_called, Level::error,
        "tensorboard_trace_handler is passed without being called, so each save builds a handler and "
        "throws it away",
        "profiler.handler");
  }
  if (diagnosis.has(Code::step_never_called) || (uncalled && result.never_written)) {
    return diagnosis.add(Code::no_trace, Level::error,
                         recorded ? "no trace is written" : "nothing is recorded", "profiler",
                         {Code::step_never_called, Code::handler_not_called});
  }
  const Reason reason = recorded || result.lost_to_fault ? why_nothing_is_written(scenario, result)
                                                         : why_nothing_is_recorded(scenario, result);
  const std::string_view outcome = result.trace_count > 0 ? "every trace is empty"
                                   : recorded             ? "no trace is written"
                                                          : "nothing is recorded";
  diagnosis.add(Code::no_trace, Level::error, fmt::format("{}: {}", outcome, reason.text), reason.key);
}

}  // namespace profsim
