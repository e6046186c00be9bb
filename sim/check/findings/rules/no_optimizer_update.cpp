#include <fmt/format.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "findings/edits.hpp"
#include "findings/rule.hpp"
#include "findings/windows.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::no_optimizer_update {
namespace {

bool lacks_update(const Scenario& scenario, const Trace& trace) {
  const Place& last = *trace.last_place;
  if (last.batches_per_update <= 1 || last.optimizer_step > trace.first_place->optimizer_step) return false;
  const bool lags = profiler_model(scenario).counting.steps_before_update;
  if (lags && follows_update(trace)) return false;
  if (lags && !trace.cut_by_stop) return true;
  return last.after(1).optimizer_step == last.optimizer_step &&
         !host_of(scenario).training.updates_early(scenario, last);
}

std::optional<Detection> detect(const Diagnosis& job) {
  if (job.result.traces.empty() || !job.follows_schedule()) return std::nullopt;
  const auto idle = std::ranges::find_if(job.result.traces, [&job](const Trace& trace) {
    return is_all_training(trace) && lacks_update(job.scenario, trace);
  });
  if (idle == job.result.traces.end()) return std::nullopt;
  return Detection{fmt::format("no optimizer update falls in the window of {}: the profiler steps for each "
                               "batch, and gradients accumulate over {}",
                               idle->batches.text(), grouped(idle->last_place->batches_per_update)),
                   "profiler.schedule.active"};
}

void cover_update(Scenario& scenario, const Result& result) {
  const Trace& trace = *std::ranges::find_if(result.traces, is_all_training);
  edit::spelled_out(scenario).active = trace.last_place->batches_per_update;
}

Remedies remedies(const Diagnosis& /*job*/) {
  return {{"make the window as long as one accumulation", cover_update},
          {"use profsim.lightning.ScheduledProfiler, with a window as long as one accumulation",
           edit::with_drop_in<cover_update>}};
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation = {.summary = "A window holds forward and backward passes, but no optimizer update.",
                    .cause = "The profiler steps for each batch, while gradients accumulate over more "
                             "batches than the window holds.",
                    .fix = "Make the window at least as long as one accumulation."},
    .detect = detect,
    .remedies = remedies,
};

}  // namespace profsim::rules::no_optimizer_update
