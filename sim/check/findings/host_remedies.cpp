#include "findings/remedies.hpp"

#include <algorithm>

#include "findings/edits.hpp"
#include "hosts/registry.hpp"
#include "hosts/terms.hpp"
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
  const std::int64_t steps =
      result.call_counts[Call::step] - (scenario.host->steps_before_batch(scenario) ? 1 : 0);
  if (steps < 2) return;
  spec.warmup = std::clamp<std::int64_t>(spec.warmup, 1, steps - 1);
  spec.active = std::clamp<std::int64_t>(spec.active, 1, steps - spec.warmup);
  spec.wait = first_schedule_step(scenario) + steps - spec.warmup - spec.active;
  spec.skip_first.reset();
}

constexpr Remedy later_by_one{"open the window one step later", delay_window<1>};
constexpr Remedy later_by_two{"open the window two steps later", delay_window<2>};
constexpr Remedy later_window{"open the window later", edit::delay_by_window};
constexpr Remedy earlier_window{"open the window earlier", advance_window};
constexpr Remedy fitted_window{"move the window to where it fits the run", fit_window};
constexpr Remedy longer_job{"run to the end of the window", edit::by_host<&Advice::run_to_end_of_window>,
                            Remedy::Kind::changes_run};
constexpr Remedy one_warmup_step{
    "warm up for one step", [](Scenario& scenario, const Result&) { scenario.profiler.schedule.warmup = 1; }};

}  // namespace

const Remedy from_resume{"count the start and the end from the resume",
                         edit::by_host<&Advice::count_from_resume>};

Remedies window_moves(Remedies first) {
  first.insert(first.end(), {later_by_one, later_by_two, later_window, earlier_window});
  return first;
}

Remedies in_host_terms(const Diagnosis& job, Remedies usual) {
  if (places_own_window(job.scenario)) return host_of(job.scenario).advice.for_window;
  if (!has_schedule_keys(job.scenario)) return usual;
  Remedies remedies{from_resume, later_by_one, longer_job, fitted_window};
  const Remedies& own = host_of(job.scenario).advice.for_window;
  remedies.insert(remedies.end(), own.begin(), own.end());
  remedies.push_back(one_warmup_step);
  return remedies;
}

}  // namespace profsim::remedy
