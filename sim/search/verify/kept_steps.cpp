#include "search/verify/kept_steps.hpp"

#include <algorithm>

#include "world/world.hpp"

namespace profsim {

KeptSteps::KeptSteps(const ScheduleOracle& oracle) {
  const std::int64_t period = oracle.cycle_length();
  if (period == 0) {
    keep_until(oracle, 0, Schedule::forever);
    return;
  }
  const ScheduleOptions& numbers = oracle.numbers();
  const std::int64_t origin = numbers.skip_first - (numbers.skip_first_wait ? numbers.wait : 0);
  std::int64_t step = keep_until(oracle, 0, origin + period);
  if (!oracle.is_numbered()) {
    returns_[step] = 0;
  } else if (numbers.repeat == 0 || numbers.repeat > World::most_batches / period) {
    // No job has 10^18 batches, so it cannot tell such a repeat from none.
    returns_[keep_until(oracle, step, step + period)] = step;
  } else {
    if (numbers.repeat > 3) {
      step = origin + (numbers.repeat - 2) * period;
      returns_[step + period] = step;
    }
    step = keep_until(oracle, step, origin + numbers.repeat * period);
    // One cycle too many would save at the second of these.
    steps_.push_back(step);
    keep_until(oracle, step + std::max<std::int64_t>(period - 1, 1), Schedule::forever);
  }
}

/// Returns `end`, unless a stretch has none.
std::int64_t KeptSteps::keep_until(const ScheduleOracle& oracle, std::int64_t step, std::int64_t end) {
  // The steps that an open window names must stay inside it, and a reduced state has them this near.
  constexpr std::int64_t longest_window = 10;
  while (step < end) {
    const ScheduleOracle::Mark mark = oracle.at(step);
    steps_.push_back(step);
    if (mark.step_count == ScheduleOracle::endless) {
      returns_[step + 1] = step;
      break;
    }
    const std::int64_t last = step + mark.step_count - 1;
    if (mark.step_count > (records(mark.action) ? longest_window : 3)) {
      step = last - 2;
      returns_[last] = last - 1;
    }
    while (++step <= last) steps_.push_back(step);
  }
  return step;
}

std::int64_t KeptSteps::index_for(std::int64_t step, bool returns) const {
  if (returns || step > steps_.back()) step = returns_.at(step);
  return std::ranges::lower_bound(steps_, step) - steps_.begin();
}

}  // namespace profsim
