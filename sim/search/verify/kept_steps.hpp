#pragma once

#include <map>
#include <vector>

#include "search/properties/schedule_oracle.hpp"

namespace profsim {

/// The few steps of one schedule that stand for all. Of a long stretch of one action it keeps the first step
/// and the last two, and of many cycles likewise. The last but one stands for all between, so a counter leaps
/// to it, and on leaving it may return to it any number of times.
class KeptSteps {
 public:
  /// A packed counter has room for no more.
  static constexpr std::int64_t most_steps = 100;

  explicit KeptSteps(const ScheduleOracle& oracle);

  [[nodiscard]] std::int64_t size() const { return std::ssize(steps_); }
  [[nodiscard]] std::int64_t operator[](std::int64_t index) const {
    return steps_.at(static_cast<std::size_t>(index));
  }
  /// Whether a counter that has just reached `step` has the choice to return.
  [[nodiscard]] bool may_return(std::int64_t step) const {
    return step <= steps_.back() && returns_.contains(step);
  }
  /// Where a counter is put that is at a kept step, or has just left one for `step`.
  [[nodiscard]] std::int64_t index_for(std::int64_t step, bool returns) const;

 private:
  std::int64_t keep_until(const ScheduleOracle& oracle, std::int64_t step, std::int64_t end);

  std::vector<std::int64_t> steps_;
  std::map<std::int64_t, std::int64_t> returns_;
};

}  // namespace profsim
