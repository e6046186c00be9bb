#include <fmt/core.h>

#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::schedule_used_up {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  const Scenario& scenario = job.scenario;
  const Result& result = job.result;
  if (scenario.host != Host::script || result.failure || result.unknown || result.recorded_batch_count == 0)
    return std::nullopt;
  const Schedule schedule = make_schedule(scenario);
  std::int64_t step = 0;
  bool running = false;
  std::optional<std::size_t> late_start;
  for (std::size_t index = 0; index < scenario.script.size(); ++index) {
    const Call call = scenario.script[index];
    if (call > Call::export_chrome_trace) break;  // with phases or faults, one count does not tell
    if (call == Call::step && (running || scenario.profiler.policy == PolicyKind::upstream)) ++step;
    const bool is_over =
        !records(schedule.action_at(step)) && schedule.steady_step_count(step) == Schedule::forever;
    if (call == Call::start && !running && is_over) late_start = index;
    running = call == Call::start || (running && call != Call::stop);
    if (call != Call::batch || !running || !late_start) continue;
    return Detection{
        "this round records nothing: start() does not reset the step number, which is past the schedule's "
        "last window",
        fmt::format("script.{}", *late_start)};
  }
  return std::nullopt;
}

constexpr Remedy endless_repeat{
    "set repeat to 0, so that the schedule outlasts every round",
    [](Scenario& scenario, const Result&) { scenario.profiler.schedule.repeat = 0; }};

Remedies remedies(const Diagnosis& /*job*/) { return {endless_repeat}; }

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
