#include <fmt/format.h>

#include "hosts/torchtitan/torchtitan.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::hosts::torchtitan {
namespace {

Reason why_profiling_is_off(const Scenario& /*job*/, const Result& /*result*/) {
  return {"enable_profiling is not true"};
}

Reason why_schedule_is_invalid(const Scenario& /*job*/, const Result& /*result*/) {
  return {"wait is profile_freq less profiler_warmup and profiler_active"};
}

Reason why_trace_is_overwritten(const Scenario& /*job*/, const Result& /*result*/) {
  return {"the last step() opens a window, which stop() saves under the same name as the one before"};
}

/// It sets the step number after start() has chosen step 0's action.
Reason how_resume_moves_window(const Scenario& job, const Result& /*result*/) {
  constexpr std::string_view cause = "the first step after a resume runs under step 0's action, NONE";
  const Schedule schedule = make_schedule(job);
  const std::int64_t step = job.resume_step;
  const std::int64_t step_count = spec_of(job).steps;
  if (step == 0 || schedule.action_at(0) != Action::none || step >= step_count) return {};
  if (records(schedule.action_at(step))) {
    return {fmt::format("step {} is due to be captured, but {}", step + 1, cause), "profiler.schedule"};
  }
  if (schedule.action_at(step) != Action::warmup || !records(schedule.action_at(step + 1)) ||
      step + 1 >= step_count)
    return {};
  return {fmt::format("step {} is captured with no warm-up, since {}", step + 2, cause), "profiler.schedule"};
}

void run_to_end_of_window(Scenario& job, const Result& /*result*/) {
  const ScheduleSpec& schedule = job.profiler.schedule;
  const std::int64_t period = schedule.wait + schedule.warmup + schedule.active;
  if (period > 0) spec_of(job).steps = (spec_of(job).steps / period + 1) * period;
}

}  // namespace

Advice advice() {
  return {.why_profiling_is_off = why_profiling_is_off,
          .why_schedule_is_invalid = why_schedule_is_invalid,
          .why_trace_is_overwritten = why_trace_is_overwritten,
          .how_resume_moves_window = how_resume_moves_window,
          .run_to_end_of_window = run_to_end_of_window};
}

}  // namespace profsim::hosts::torchtitan
