#pragma once

#include "result/result.hpp"
#include "scenario/scenario.hpp"

// The remedies' changes to the calls that a program makes.
namespace profsim::edit {

void step_after_each_batch(Scenario& scenario, const Result& result);
void order_calls(Scenario& scenario, const Result& result);
void drop_exports(Scenario& scenario, const Result& result);
void stop_at_the_end(Scenario& scenario, const Result& result);
/// Takes out every call on the script's objects after the first.
void keep_first_profiler(Scenario& scenario, const Result& result);

}  // namespace profsim::edit
