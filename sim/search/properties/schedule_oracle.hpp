#pragma once

#include <span>

#include "scenario/scenario.hpp"

namespace profsim {

/// What the scenario's schedule asks of each step. It is worked out from PyTorch's definition, apart from
/// `Schedule`, so that a slip in one shows against the other.
class ScheduleOracle {
 public:
  static constexpr std::int64_t endless = std::int64_t{1} << 62;

  struct Mark {
    Action action = Action::none;
    std::int64_t step_count = 1;  ///< this many steps, at least, have the same mark
    std::int64_t cycle = 0;
    bool past_repeat = false;
  };

  /// Keeps the scenario's list of actions by reference.
  explicit ScheduleOracle(const Scenario& scenario);

  [[nodiscard]] Mark at(std::int64_t step) const {
    if (!numbered_) return listed_at(step);
    if (step < numbers_.skip_first) return {Action::none, numbers_.skip_first - step};
    const std::int64_t counted = step - numbers_.skip_first + (numbers_.skip_first_wait ? numbers_.wait : 0);
    const std::int64_t cycle = counted / period_;
    if (numbers_.repeat > 0 && cycle >= numbers_.repeat) return {Action::none, endless, cycle, true};
    const std::int64_t left = period_ - counted % period_;
    if (left == 1) return {Action::record_and_save, 1, cycle};
    if (left <= numbers_.active) return {Action::record, left - 1, cycle};
    if (left <= numbers_.active + numbers_.warmup) return {Action::warmup, left - numbers_.active, cycle};
    return {Action::none, left - numbers_.active - numbers_.warmup, cycle};
  }

  [[nodiscard]] bool is_valid() const { return valid_; }
  [[nodiscard]] bool is_numbered() const { return numbered_; }
  [[nodiscard]] bool is_custom() const { return !list_.empty(); }
  [[nodiscard]] bool ever_saves() const { return ever_saves_; }
  [[nodiscard]] const ScheduleOptions& numbers() const { return numbers_; }
  /// 0 if it has no cycle.
  [[nodiscard]] std::int64_t cycle_length() const {
    if (numbered_) return period_;
    return counts_.empty() ? std::ssize(list_) : 0;
  }
  /// More stretches of one mark than two cycles hold.
  [[nodiscard]] std::int64_t stretch_limit() const { return 10 + 2 * std::ssize(list_); }

 private:
  [[nodiscard]] Mark listed_at(std::int64_t step) const {
    if (list_.empty()) return {constant_, endless};
    if (!counts_.empty()) {
      for (std::size_t index = 0; index + 1 < list_.size(); step -= counts_[index++]) {
        if (step < counts_[index]) return {list_[index], counts_[index] - step};
      }
      return {list_.back(), endless};
    }
    return {list_[static_cast<std::size_t>(step) % list_.size()]};
  }

  ScheduleOptions numbers_;
  std::int64_t period_ = 1;
  std::span<const Action> list_;
  std::span<const std::int64_t> counts_;
  Action constant_ = Action::none;
  bool numbered_ = false;
  bool valid_ = true;
  bool ever_saves_ = false;
};

}  // namespace profsim
