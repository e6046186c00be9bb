#include <fmt/core.h>

#include "document/spelling.hpp"
#include "findings/diagnose.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

void diagnose_records_everything(Diagnosis& diagnosis) {
  constexpr std::int64_t most_harmless_batches = 100;
  const auto& moment = diagnosis.result.warnings[StackWarning::default_schedule_overridden];
  if (!moment) return;
  const std::int64_t count = diagnosis.result.recorded_batch_count - moment->recorded_batch_count;
  const Phase phase = moment->last_batch->phase;
  const bool validation = phase == Phase::sanity || phase == Phase::val;
  diagnosis.add(Code::records_everything, count > most_harmless_batches ? Level::error : Level::warning,
                fmt::format("{} under 5 batches, so Lightning drops its default schedule {} and records {}{} "
                            "from there on, all held in memory",
                            validation ? "validation and the sanity check together have"
                                       : fmt::format("the {} phase has", name(phase)),
                            describe(*moment), diagnosis.result.unknown ? "at least " : "",
                            counted(count, "batch", "batches")),
                "profiler.schedule");
}

std::string cause_of_bad_transition(const Scenario& scenario, const Moment& moment, std::string_view action) {
  if (scenario.profiler.schedule.kind == ScheduleSpec::Kind::actions)
    return "the custom schedule leads there";
  if (!uses_lightning_wrapper(scenario))
    return "the step number jumps, while the action chosen before it holds";
  return fmt::format(
      "Lightning has one profiler for all phases, so the {} that the {} batches reached is still in "
      "force for {}, whose phase is elsewhere in its schedule",
      action, name(moment.phase_before.value_or(Phase::val)),
      moment.last_batch ? moment.last_batch->text() : "the next batch");
}

void diagnose_incorrect_schedule(Diagnosis& diagnosis) {
  struct Transition {
    StackWarning warning;
    Action from;
    Action to;
  };
  for (const auto [warning, from, to] :
       {Transition{StackWarning::record_then_warmup, Action::record, Action::warmup},
        {StackWarning::record_then_none, Action::record, Action::none},
        {StackWarning::warmup_then_none, Action::warmup, Action::none}}) {
    const auto& moment = diagnosis.result.warnings[warning];
    if (!moment) continue;
    return diagnosis.add(
        Code::incorrect_schedule, Level::warning,
        fmt::format("PyTorch warns 'Incorrect schedule: {} followed by {}' {}: {}", name(from), name(to),
                    describe(*moment), cause_of_bad_transition(diagnosis.scenario, *moment, name(from))),
        diagnosis.scenario.loop.resume_step != 0 ? "loop.resume_step" : "profiler.schedule");
  }
}

void diagnose_repeat_ignored(Diagnosis& diagnosis) {
  const std::optional<std::int64_t>& repeat = diagnosis.scenario.profiler.schedule.repeat;
  if (!uses_lightning_wrapper(diagnosis.scenario) || repeat.value_or(1) == 1) return;
  if (!diagnosis.is_conclusive()) return;
  const ScheduleOptions options = *schedule_options(diagnosis.scenario);
  const std::int64_t second_window = options.skip_first + (options.skip_first_wait ? 1 : 2) * options.wait +
                                     2 * options.warmup + options.active;
  for (const Phase phase : data_phases) {
    if (diagnosis.result.longest_call[phase] <= second_window) continue;
    return diagnosis.add(
        Code::repeat_ignored, Level::warning,
        fmt::format("repeat is {}, but Lightning stops profiling a phase at its first save, so "
                    "the window that is due at {} step {}, and any after it, never opens",
                    *repeat, name(phase), grouped(second_window)),
        "profiler.schedule.repeat");
  }
}

void diagnose_unbounded_repeat(Diagnosis& diagnosis) {
  constexpr std::int64_t most_harmless_traces = 10;
  const auto options = schedule_options(diagnosis.scenario);
  if (!options || options->repeat != 0 || uses_lightning_wrapper(diagnosis.scenario)) return;
  if (diagnosis.result.trace_count <= most_harmless_traces) return;
  diagnosis.add(Code::unbounded_repeat, Level::warning,
                fmt::format("repeat is 0, which has no end, so each rank writes {}{}",
                            diagnosis.result.unknown ? "at least " : "",
                            counted(diagnosis.result.trace_count, "trace")),
                "profiler.schedule.repeat");
}

void diagnose_schedule_used_up(Diagnosis& diagnosis) {
  const Scenario& scenario = diagnosis.scenario;
  const Result& result = diagnosis.result;
  if (scenario.host != Host::script || result.failure || result.unknown || result.recorded_batch_count == 0)
    return;
  const Schedule schedule = make_schedule(scenario);
  std::int64_t step = 0;
  bool running = false;
  std::optional<std::size_t> late_start;
  for (std::size_t index = 0; index < scenario.script.size(); ++index) {
    const Call call = scenario.script[index];
    if (call > Call::export_chrome_trace) return;  // with phases or faults, one count does not tell
    if (call == Call::step && (running || scenario.profiler.policy == PolicyKind::upstream)) ++step;
    const bool is_over =
        !records(schedule.action_at(step)) && schedule.steady_step_count(step) == Schedule::forever;
    if (call == Call::start && !running && is_over) late_start = index;
    running = call == Call::start || (running && call != Call::stop);
    if (call != Call::batch || !running || !late_start) continue;
    return diagnosis.add(Code::schedule_used_up, Level::warning,
                         "this round records nothing: start() does not reset the step number, which is past "
                         "the schedule's last window",
                         fmt::format("script.{}", *late_start));
  }
}

}  // namespace

void diagnose_schedule(Diagnosis& diagnosis) {
  diagnose_records_everything(diagnosis);
  diagnose_incorrect_schedule(diagnosis);
  diagnose_repeat_ignored(diagnosis);
  diagnose_unbounded_repeat(diagnosis);
  diagnose_schedule_used_up(diagnosis);
}

}  // namespace profsim
