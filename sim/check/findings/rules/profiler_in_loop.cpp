#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::profiler_in_loop {
namespace {

/// Whether one step is not enough to go through the schedule's cycle.
bool needs_several_steps(const Scenario& scenario) {
  const std::optional<ScheduleOptions> options = schedule_options(scenario);
  if (options) return options->skip_first + options->wait + options->warmup + options->active > 1;
  return scenario.profiler.schedule.actions.size() > 1;
}

std::optional<Detection> detect(const Diagnosis& job) {
  const ScriptSurvey& script = job.script;
  const bool is_known = job.result.is_conclusive() || job.knows_possible_calls();
  if (!is_known || !script.starts_in_loop || script.has_long_round || !needs_several_steps(job.scenario))
    return std::nullopt;
  return Detection{
      "the profiler is started anew for each batch, so it never runs through its schedule's wait, warm-up "
      "and active steps in one go",
      script.last_start_key};
}

Remedies remedies(const Diagnosis& /*job*/) { return {remedy::ordered_calls}; }

}  // namespace

extern const Rule rule{
    .since = 2,
    .level = Level::warning,
    .explanation = {.summary = "A profiler with a schedule is made or entered anew for each batch.",
                    .cause = "A new object begins at step 0 each time, so it never gets past its wait. One "
                             "object that is entered again keeps its count, but each exit stops the recorder "
                             "and writes a trace of one batch or none.",
                    .fix = "Enter one profiler around the whole loop, and call step() after each batch."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::profiler_in_loop
