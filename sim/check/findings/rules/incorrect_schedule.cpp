#include <fmt/format.h>

#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::incorrect_schedule {
namespace {

std::string cause_of_bad_transition(const Scenario& scenario, const Moment& moment, std::string_view action) {
  if (scenario.profiler.schedule.kind == ScheduleSpec::Kind::actions)
    return "the custom schedule leads there";
  if (!profiler_model(scenario).counting.shares_action_between_phases)
    return "the step number jumps, while the action chosen before it holds";
  return fmt::format(
      "Lightning has one profiler for all phases, so the {} that the {} batches reached is still in "
      "force for {}, whose phase is elsewhere in its schedule",
      action, name(moment.phase_before.value_or(Phase::val)),
      moment.last_batch ? moment.last_batch->text() : "the next batch");
}

std::optional<Detection> detect(const Diagnosis& job) {
  struct Transition {
    StackWarning warning;
    Action from;
    Action to;
  };
  for (const auto [warning, from, to] :
       {Transition{StackWarning::record_then_warmup, Action::record, Action::warmup},
        {StackWarning::record_then_none, Action::record, Action::none},
        {StackWarning::warmup_then_none, Action::warmup, Action::none}}) {
    const auto& moment = job.result.warnings[warning];
    if (!moment) continue;
    return Detection{
        fmt::format("PyTorch warns 'Incorrect schedule: {} followed by {}' {}: {}", name(from), name(to),
                    describe(*moment), cause_of_bad_transition(job.scenario, *moment, name(from))),
        loop_resume_step(job.scenario) != 0 ? resume_step_key(job.scenario) : "profiler.schedule"};
  }
  return std::nullopt;
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "PyTorch warns of a transition that no ordinary schedule makes.",
                    .cause =
                        "Under Lightning the schedule is seldom at fault. Each phase has its own count but "
                        "all share one profiler, so the action that one phase reached holds for the first "
                        "batch of the next. Sanity batches count as validation steps. WARMUP followed by "
                        "NONE loses nothing; RECORD followed by NONE or WARMUP discards the recording.",
                    .fix = "Set num_sanity_val_steps=0, or keep each window clear of a change of phase."},
    .detect = detect,
    .remedies = remedy::for_any_window,
    .messages = {{"WARMUP followed by NONE", "warmup-then-none"},
                 {"RECORD followed by NONE", "record-then-none"},
                 {"RECORD followed by WARMUP", "record-then-warmup"}},
};

}  // namespace profsim::rules::incorrect_schedule
