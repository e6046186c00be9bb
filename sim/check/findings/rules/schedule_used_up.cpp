#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::schedule_used_up {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  if (const Reason own = job.ask_host(&Advice::how_rounds_are_lost); !own.text.empty())
    return Detection{own.text, own.key};
  const Scenario& scenario = job.scenario;
  const Result& result = job.result;
  if (!runs_script(scenario) || result.failure || result.unknown || result.recorded_batch_count == 0)
    return std::nullopt;
  const Schedule schedule = make_schedule(scenario);
  for (const auto& [step, key] : job.script.working_rounds) {
    if (records(schedule.action_at(step)) || schedule.steady_step_count(step) != Schedule::forever) continue;
    return Detection{
        "this round records nothing: start() does not reset the step number, which is past the schedule's "
        "last window",
        key};
  }
  return std::nullopt;
}

constexpr Remedy endless_repeat{
    "set repeat to 0, so that the schedule outlasts every round",
    [](Scenario& scenario, const Result&) { scenario.profiler.schedule.repeat = 0; }};

Remedies remedies(const Diagnosis& job) { return remedy::in_host_terms(job, {endless_repeat}); }

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "A later round of start() and stop() records nothing.",
                    .cause = "The profile object keeps its step number, so once repeat cycles have passed "
                             "every later round runs under NONE. PyTorch says nothing.",
                    .fix = "Make a new profile object for each round, or set repeat to 0."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::schedule_used_up
