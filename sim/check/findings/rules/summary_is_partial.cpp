#include <fmt/format.h>

#include "document/spelling.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::summary_is_partial {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  const Result& result = job.result;
  if (!result.summary || result.summary->batch_count >= result.recorded_before_summary) return std::nullopt;
  if (result.read_before_summary >= result.recorded_before_summary) return std::nullopt;
  // Lightning prints its table unasked, so it only matters when it is the sole output.
  if (job.scenario.host->counts_each_phase && effective_handler(job.scenario) != Handler::none)
    return std::nullopt;
  return Detection{
      fmt::format(
          "the summary covers {} of the {} recorded: it holds only the last cycle, once that has stopped",
          result.summary->empty() ? "none" : "only " + result.summary->text(),
          counted(result.recorded_before_summary, "batch", "batches")),
      "profiler.acc_events"};
}

constexpr Remedy accumulate{"pass acc_events=True", [](Scenario& scenario, const Result&) {
                              if (behaviour_of(scenario.stack).has_acc_events)
                                scenario.profiler.acc_events = true;
                            }};

Remedies remedies(const Diagnosis& job) {
  return remedy::in_host_terms(
      job, {accumulate, remedy::one_window, remedy::ordered_calls, remedy::skip_validation});
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation =
        {.summary = "key_averages() covers fewer batches than were recorded.",
         .cause =
             "Each cycle clears the events of the one before, and a cycle that has not stopped has none yet. "
             "Lightning prints its table unasked, so there this is reported only when no trace is written.",
         .fix = "Pass acc_events=True, or read the summary in the handler, once for each cycle."},
    .detect = detect,
    .remedies = remedies,
    .messages = {{.text = "Profiler clears events at the end of each cycle", .is_proof = false}},
};

}  // namespace profsim::rules::summary_is_partial
