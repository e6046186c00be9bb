#include <fmt/format.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::step_never_called {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  const Scenario& scenario = job.scenario;
  const Result& result = job.result;
  const bool never = runs_own_loop(scenario) ? loop_of(scenario).step_call == StepCall::never
                                             : runs_script(scenario) && !job.script.steps;
  const bool is_certain = job.knows_possible_calls() || (job.yields_nothing() && result.batch_count() > 0);
  if (!never || !is_certain || result.recorded_batch_count > 0) return std::nullopt;
  const Action first = make_schedule(scenario).action_at(0);
  if (records(first)) return std::nullopt;
  std::string key = runs_own_loop(scenario) ? "loop.step_call" : "script";
  if (!job.script.last_start_key.empty()) key = job.script.last_start_key;
  return Detection{
      fmt::format("step() is never called, so the schedule stays at step 0, which is {}, for {}", name(first),
                  result.unknown || result.batch_count() < 2
                      ? "the whole run"
                      : "all " + grouped(result.batch_count()) + " batches"),
      key};
}

Remedies remedies(const Diagnosis& /*job*/) {
  return {remedy::call_step, remedy::step_and_early_window, remedy::ordered_calls};
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::error,
    .explanation =
        {.summary = "step() is never called, so the schedule never leaves step 0.",
         .cause = "A schedule moves only when the loop calls step(). If step 0 waits, the recorder is never "
                  "made, and key_averages() or export_chrome_trace() then fails with an AssertionError.",
         .fix = "Call step() once after each batch, or pass no schedule to record the whole block."},
    .detect = detect,
    .remedies = remedies,
    .messages = signs_of_no_recording,
};

}  // namespace profsim::rules::step_never_called
