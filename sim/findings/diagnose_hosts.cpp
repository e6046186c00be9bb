#include <fmt/core.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "findings/diagnose.hpp"
#include "result/host_terms.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

std::string why_profiling_is_off(const Scenario& scenario) {
  if (scenario.profiler.enabled) return "this recipe has no profiler, whatever the config says";
  switch (scenario.host) {
    case Host::lightning:
      return scenario.profiler.kind == ProfilerKind::pytorch
                 ? "trainer.profiler does not name the PyTorch profiler"
                 : fmt::format("the {} profiler only times Lightning's hooks", name(scenario.profiler.kind));
    case Host::torchtitan: return "enable_profiling is not true";
    case Host::megatron: return "it takes both --profile and --use-pytorch-profiler";
    default: return "profiler.enabled is not true";
  }
}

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

void diagnose_resume(Diagnosis& diagnosis) {
  const Scenario& scenario = diagnosis.scenario;
  if (scenario.profiler.policy == PolicyKind::safe || !schedule_options(scenario)) return;
  if (scenario.host == Host::loop && diagnosis.is_conclusive()) {
    const std::string fault = loop_resume_fault(scenario, diagnosis.result);
    if (!fault.empty()) diagnosis.add(Code::resume_moves_window, Level::warning, fault, "loop.resume_step");
  }
  if (scenario.resume_step == 0) return;

  const std::string fault = scenario.host == Host::torchtitan ? torchtitan_resume_fault(scenario)
                            : scenario.host == Host::megatron
                                ? megatron_resume_fault(scenario, diagnosis.result)
                                : "";
  if (!fault.empty()) diagnosis.add(Code::resume_moves_window, Level::warning, fault, "profiler.schedule");
}

void diagnose_ranks(Diagnosis& diagnosis) {
  const Scenario& scenario = diagnosis.scenario;
  if (!scenario.ranks || diagnosis.result.trace_count == 0) return;
  if (profiled_rank_count(scenario) == 0) {
    return diagnosis.add(Code::no_trace, Level::error,
                         fmt::format("no trace is written: --profile-ranks names none of the job's {}",
                                     counted(*scenario.ranks, "rank")),
                         "megatron.profile_ranks");
  }
  if (*scenario.ranks == 1 || scenario.profiler.policy == PolicyKind::safe) return;
  if (scenario.profiler.handler == Handler::fixed_path) {
    diagnosis.add(Code::rank_collision, Level::warning,
                  fmt::format("all {} ranks write the handler's one path, so a shared disk keeps one rank's "
                              "trace, or a mix of several",
                              grouped(*scenario.ranks)),
                  "profiler.handler");
  } else if (scenario.host == Host::torchtune &&
             behaviour_of(scenario.stack).torchtune_names_every_rank_zero) {
    diagnosis.add(Code::rank_collision, Level::warning,
                  fmt::format("torchtune {} starts the name of every rank's trace with r0-, so the {} files "
                              "in a folder differ only by their time",
                              scenario.stack.torchtune.text(), grouped(*scenario.ranks)),
                  "ranks");
  }
}

}  // namespace

void diagnose_host(Diagnosis& diagnosis) {
  if (diagnosis.result.unknown) return;
  if (!profiling_is_on(diagnosis.scenario)) {
    if (diagnosis.result.failure) return;
    return diagnosis.add(
        Code::profiling_off, Level::warning,
        "profiling is off, so no trace is written: " + why_profiling_is_off(diagnosis.scenario),
        "profiler.enabled");
  }
  if (diagnosis.result.batch_count() == 0) return;
  diagnose_resume(diagnosis);
  if (!diagnosis.has(Code::no_trace)) diagnose_ranks(diagnosis);
}

}  // namespace profsim
