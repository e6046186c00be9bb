#include "findings/remedies.hpp"

#include <algorithm>

#include "findings/edits.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::remedy {
namespace {

template <int Steps>
void delay_window(Scenario& scenario, const Result& /*result*/) {
  edit::delay_by_steps(scenario, Steps);
}

void advance_window(Scenario& scenario, const Result& /*result*/) {
  ScheduleSpec& spec = edit::spelled_out(scenario);
  spec.wait = std::max<std::int64_t>(0, spec.wait - spec.active);
}

/// Keeps the host's own spelling of the schedule, and opens the window within the steps that are left.
void fit_window(Scenario& scenario, const Result& result) {
  ScheduleSpec& spec = scenario.profiler.schedule;
  const std::int64_t steps = result.call_counts[Call::step] - (scenario.host == Host::megatron ? 1 : 0);
  if (steps < 2) return;
  spec.warmup = std::clamp<std::int64_t>(spec.warmup, 1, steps - 1);
  spec.active = std::clamp<std::int64_t>(spec.active, 1, steps - spec.warmup);
  spec.wait = first_schedule_step(scenario) + steps - spec.warmup - spec.active;
  spec.skip_first.reset();
}

void count_from_resume(Scenario& scenario, const Result& /*result*/) {
  ScheduleSpec& spec = scenario.profiler.schedule;
  if (scenario.host == Host::megatron && spec.wait >= scenario.resume_step) spec.wait -= scenario.resume_step;
}

/// Megatron-LM's early stop() is harmless while the schedule still waits, or if it never comes.
void start_after_stop(Scenario& scenario, const Result& /*result*/) {
  ScheduleSpec& spec = scenario.profiler.schedule;
  if (scenario.host == Host::megatron) spec = {ScheduleSpec::Kind::numbers, 0, 1, spec.active, 1};
}

void run_longer(Scenario& scenario, const Result& /*result*/) {
  const ScheduleSpec& spec = scenario.profiler.schedule;
  const std::int64_t period = spec.wait + spec.warmup + spec.active;
  if (scenario.host == Host::megatron) scenario.megatron.train_iters = scenario.resume_step + period;
  if (scenario.host == Host::torchtitan && period > 0)
    scenario.torchtitan.steps = (scenario.torchtitan.steps / period + 1) * period;
}

constexpr Remedy later_by_one{"open the window one step later", delay_window<1>};
constexpr Remedy later_by_two{"open the window two steps later", delay_window<2>};
constexpr Remedy later_window{"open the window later", edit::delay_by_window};
constexpr Remedy earlier_window{"open the window earlier", advance_window};
constexpr Remedy fitted_window{"move the window to where it fits the run", fit_window};
constexpr Remedy longer_job{"run to the end of the window", run_longer};
constexpr Remedy after_resume{"open the window right after the resume", start_after_stop};

}  // namespace

const Remedy from_resume{"count the start and the end from the resume", count_from_resume};

Remedies window_moves(Remedies first) {
  first.insert(first.end(), {later_by_one, later_by_two, later_window, earlier_window});
  return first;
}

Remedies in_host_terms(const Diagnosis& job, Remedies usual) {
  if (!has_schedule_keys(job.scenario.host)) return usual;
  return {from_resume,
          later_by_one,
          longer_job,
          fitted_window,
          after_resume,
          {"warm up for one step",
           [](Scenario& scenario, const Result&) { scenario.profiler.schedule.warmup = 1; }},
          {"profile every rank",
           [](Scenario& scenario, const Result&) { scenario.megatron.profile_ranks.clear(); }}};
}

}  // namespace profsim::remedy
