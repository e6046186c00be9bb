#pragma once

#include "hosts/registry.hpp"
#include "result/result.hpp"
#include "scenario/profiler_setup.hpp"

// The changes that several remedies are made of. `result` is the job's, before the change.
namespace profsim::edit {

void save_before_leaving_record(Scenario& scenario, const Result& result);
void limit_to_whole_cycles(Scenario& scenario, const Result& result);
void capture_once(Scenario& scenario, const Result& result);
/// It keeps the size of a window that the user chose, even if the run is too short for it.
void start_window_early(Scenario& scenario, const Result& result);
void shorten_window(Scenario& scenario, const Result& result);
void step_and_start_window_early(Scenario& scenario, const Result& result);
void record_from_first_batch(Scenario& scenario, const Result& result);
void run_to_end_of_window(Scenario& scenario, const Result& result);
void use_safe_policy(Scenario& scenario, const Result& result);
void delay_by_window(Scenario& scenario, const Result& result);
void delay_by_steps(Scenario& scenario, std::int64_t step_count);

/// The schedule, with the host's default spelled out so that it can be changed.
ScheduleSpec& spelled_out(Scenario& scenario);

/// The change as the job's host makes it, which may be not at all.
template <Edit Advice::*Change>
void by_host(Scenario& scenario, const Result& result) {
  (host_of(scenario).advice.*Change)(scenario, result);
}

template <Edit Change>
void with_drop_in(Scenario& scenario, const Result& result) {
  if (!has_trainers_wrapper(scenario)) return;
  use_safe_policy(scenario, result);
  Change(scenario, result);
}

}  // namespace profsim::edit
