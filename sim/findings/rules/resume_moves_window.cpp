#include <fmt/core.h>

#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::resume_moves_window {
namespace {

/// torchtitan sets the step number after start() has chosen step 0's action.
std::string torchtitan_resume_fault(const Scenario& scenario) {
  const Schedule schedule = make_schedule(scenario);
  const std::int64_t step = scenario.resume_step;
  if (schedule.action_at(0) != Action::none || step >= scenario.torchtitan.steps) return "";
  if (records(schedule.action_at(step))) {
    return fmt::format(
        "step {} is due to be captured, but the first step after a resume runs under step 0's action, NONE",
        step + 1);
  }
  if (schedule.action_at(step) != Action::warmup || !records(schedule.action_at(step + 1)) ||
      step + 1 >= scenario.torchtitan.steps)
    return "";
  return fmt::format(
      "step {} is captured with no warm-up, since the first step after a resume runs under step 0's action, "
      "NONE",
      step + 2);
}

/// The same in a plain loop. Where only part of the window goes, `short-trace` says so.
std::string loop_resume_fault(const Scenario& scenario, const Result& result) {
  const Schedule schedule = make_schedule(scenario);
  const std::int64_t step = scenario.loop.resume_step;
  if (step == 0 || scenario.loop.step_call != StepCall::after || result.trace_count == 0) return "";
  if (schedule.action_at(step) != Action::record_and_save || records(schedule.action_at(0))) return "";
  return fmt::format(
      "step {} is due to be captured, but the first batch after the resume runs under step 0's action, {}",
      step, name(schedule.action_at(0)));
}

std::string megatron_resume_fault(const Scenario& scenario, const Result& result) {
  const ScheduleSpec& spec = scenario.profiler.schedule;
  const std::int64_t start = spec.wait + spec.warmup;
  // A start that lies behind the checkpoint can only be meant from the resume.
  if (start <= scenario.resume_step || result.failure) return "";
  return fmt::format(
      "--profile-step-start counts from the resume, so the window opens at iteration {} rather than {}",
      scenario.resume_step + start, start);
}

std::optional<Detection> detect(const Diagnosis& job) {
  const Scenario& scenario = job.scenario;
  if (scenario.profiler.policy == PolicyKind::safe || !schedule_options(scenario) ||
      !job.profiles_known_batches())
    return std::nullopt;
  std::string fault;
  if (scenario.host == Host::loop && job.is_conclusive()) fault = loop_resume_fault(scenario, job.result);
  if (scenario.host == Host::torchtitan && scenario.resume_step != 0)
    fault = torchtitan_resume_fault(scenario);
  if (scenario.host == Host::megatron && scenario.resume_step != 0)
    fault = megatron_resume_fault(scenario, job.result);
  if (fault.empty()) return std::nullopt;
  return Detection{fault, scenario.host == Host::loop ? "loop.resume_step" : "profiler.schedule"};
}

Remedies remedies(const Diagnosis& /*job*/) { return remedy::window_moves({remedy::from_resume}); }

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation =
        {.summary = "Resuming from this checkpoint moves the capture, or takes part of it.",
         .cause =
             "torchtitan, like any loop that sets step_num after start(), runs the first step after a resume "
             "under step 0's action, which costs that step its capture or the next its warm-up. Megatron-LM "
             "counts --profile-step-start from the resume, although its help calls it a global step.",
         .fix = "Move the window. 'profsim sweep' tries every checkpoint."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::resume_moves_window
