#pragma once

#include "result/result.hpp"
#include "scenario/scenario.hpp"

// The changes behind the remedies that take more than an assignment. `result` is the job's, before the
// change.
namespace profsim::edit {

void clamp_schedule(Scenario& scenario, const Result& result);
void drop_refused_key(Scenario& scenario, const Result& result);
void step_after_each_batch(Scenario& scenario, const Result& result);
void order_calls(Scenario& scenario, const Result& result);
void drop_exports(Scenario& scenario, const Result& result);
void save_before_leaving_record(Scenario& scenario, const Result& result);
void limit_to_whole_cycles(Scenario& scenario, const Result& result);
void capture_once(Scenario& scenario, const Result& result);
void start_window_early(Scenario& scenario, const Result& result);
void record_from_first_batch(Scenario& scenario, const Result& result);
void run_to_end_of_window(Scenario& scenario, const Result& result);
void adopt_loose_numbers(Scenario& scenario, const Result& result);
void use_safe_policy(Scenario& scenario, const Result& result);

}  // namespace profsim::edit
