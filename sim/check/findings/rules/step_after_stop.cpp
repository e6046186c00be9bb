#include <fmt/format.h>

#include "document/spelling.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::step_after_stop {
namespace {

/// The first step after `stopped_at`, up to `last`, at which the schedule turns the recorder on.
std::optional<std::int64_t> restart_between(const Schedule& schedule, std::int64_t stopped_at,
                                            std::int64_t last) {
  for (std::int64_t step = stopped_at; step < last;) {
    const Action action = schedule.action_at(step);
    const std::int64_t steady = action == Action::record_and_save ? 1 : schedule.steady_step_count(step);
    if (steady > last - step) break;
    step += steady;
    if (action != Action::warmup && action != Action::record && schedule.action_at(step) != Action::none)
      return step;
  }
  return std::nullopt;
}

std::optional<Detection> detect(const Diagnosis& job) {
  const ScheduleSpec::Kind kind = job.scenario.profiler.schedule.kind;
  const bool has_schedule = kind == ScheduleSpec::Kind::numbers || kind == ScheduleSpec::Kind::actions;
  const std::optional<ScriptSurvey::LateSteps>& late = job.script.late_steps;
  // Only then was the schedule valid, and did the job get as far as those calls.
  if (!late || !has_schedule || profiler_model(job.scenario).counting.ignores_misplaced_calls ||
      job.result.call_counts[Call::stop] == 0 || job.result.call_counts[Call::step] == 0)
    return std::nullopt;
  const std::optional<std::int64_t> restart =
      restart_between(make_schedule(job.scenario), late->stopped_at, late->last);
  if (!restart) return std::nullopt;
  return Detection{
      fmt::format(
          "step() goes on after stop() at step {}, so the schedule turns the profiler on again at step {}",
          grouped(late->stopped_at), grouped(*restart)),
      late->key};
}

Remedies remedies(const Diagnosis& /*job*/) { return {remedy::one_window}; }

}  // namespace

extern const Rule rule{
    .since = 3,
    .level = Level::warning,
    .explanation = {.summary = "step() goes on after stop(), and the schedule starts to record again.",
                    .cause =
                        "stop() ends the open window, but not the schedule. Later calls of step() go on "
                        "through it, and its next cycle warms up and records as if nothing had happened.",
                    .fix =
                        "Pass repeat=1 to the schedule, or do not call step() once you have called stop()."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::step_after_stop
