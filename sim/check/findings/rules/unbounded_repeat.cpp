#include <fmt/format.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "findings/remedies.hpp"
#include "findings/rule.hpp"
#include "findings/wording.hpp"
#include "hosts/registry.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::unbounded_repeat {
namespace {

std::optional<Detection> detect(const Diagnosis& job) {
  constexpr std::int64_t most_harmless_traces = 10;
  const auto options = schedule_options(job.scenario);
  if (!options || options->repeat != 0 || profiler_model(job.scenario).counting.stops_at_first_save)
    return std::nullopt;
  if (job.result.trace_count <= most_harmless_traces) return std::nullopt;
  return Detection{fmt::format("repeat is 0, which has no end, so each rank writes {}{}",
                               job.result.unknown ? "at least " : "", counted_traces(job.result)),
                   "profiler.schedule.repeat"};
}

void one_cycle(Scenario& scenario, const Result& /*result*/) { scenario.profiler.schedule.repeat = 1; }

void space_windows(Scenario& scenario, const Result& result) {
  constexpr std::int64_t window_count = 10;
  ScheduleSpec& spec = scenario.profiler.schedule;
  const std::int64_t period = (result.call_counts[Call::step] + window_count - 1) / window_count;
  spec.wait = std::max(spec.wait, period - spec.warmup - spec.active);
}

Remedies remedies(const Diagnosis& job) {
  if (!has_schedule_keys(job.scenario)) return {remedy::one_window};
  if (job.result.endless) return {{"stop after one cycle", one_cycle}};
  return {{"stop after one cycle", one_cycle}, {"capture less often", space_windows}};
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "The schedule repeats without end, and writes more than 10 traces.",
                    .cause = "repeat is 0 unless it is given. Each export stalls training and takes disk "
                             "space on every rank.",
                    .fix = "Set repeat."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::unbounded_repeat
