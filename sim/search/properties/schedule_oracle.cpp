#include "search/properties/schedule_oracle.hpp"

#include <algorithm>

#include "scenario/profiler_setup.hpp"

namespace profsim {

ScheduleOracle::ScheduleOracle(const Scenario& scenario) {
  const ScheduleSpec& spec = scenario.profiler.schedule;
  if (!uses_recorder(scenario)) return;
  if (const std::optional<ScheduleOptions> numbers = schedule_options(scenario)) {
    numbers_ = *numbers;
    valid_ = std::min({numbers_.wait, numbers_.warmup, numbers_.active - 1, numbers_.repeat,
                       numbers_.skip_first}) >= 0;
    period_ = numbers_.wait + numbers_.warmup + numbers_.active;
    numbered_ = ever_saves_ = valid_;
  } else if (spec.kind == ScheduleSpec::Kind::actions) {
    list_ = spec.actions;
    counts_ = spec.action_counts;
    ever_saves_ = std::ranges::count(list_, Action::record_and_save) > 0;
  } else if (spec.kind == ScheduleSpec::Kind::not_callable) {
    valid_ = false;
  } else {
    constant_ = Action::record;
  }
}

}  // namespace profsim
