#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "profsim/schedule.hpp"
#include "schedule/per_phase.hpp"

namespace profsim {

/// The steps in which a schedule's actions repeat.
struct ScheduleCycle {
  std::int64_t length = 0;  ///< 0 if they never do
  std::int64_t first_step = 0;
  std::int64_t end_step = Schedule::forever;
};

/// A loop's state, as numbers. Whatever has state lists it here, and says how its behaviour depends on each
/// number. Two lists from one point of a loop tell whether what lay between them repeats, and how often. The
/// same listing then moves each count on by that many periods.
///
/// Which numbers are listed may depend only on those that are listed as `same` or as `flags`.
class StateList {
 public:
  struct Entry {
    std::int64_t value = 0;
    std::int64_t steady_count = 0;  ///< it may grow by less than this, and nothing behaves otherwise
    std::int64_t period = 0;        ///< or by a multiple of this,
    std::int64_t cyclic_count = 0;  ///< that is less than this
  };

  /// Must not change.
  void same(std::int64_t value) { entries_.push_back({value}); }
  void same(std::string_view text) {
    same(std::ssize(text));
    for (const char letter : text) same(letter);
  }
  /// Up to 15 switches and enumerations of up to 16 values, which must not change.
  template <class... Small>
  void flags(Small... values) {
    static_assert(sizeof...(values) < 16);
    std::int64_t bits = 0;
    ((bits = bits << 4 | static_cast<std::int64_t>(values)), ...);
    same(bits);
  }

  /// Grows by as much in each period, and is moved on by a skip. Returns that growth, once it is known.
  std::int64_t count(std::int64_t& value) {
    const std::size_t index = entries_.size();
    entries_.push_back({value, Schedule::forever});
    const std::int64_t growth = index < growth_.size() ? growth_[index] : 0;
    value += growth * skipped_count_;
    return growth;
  }
  void count(PerPhase<std::int64_t>& values) {
    for (std::int64_t& value : values.values) count(value);
  }
  /// Shrinks by as much in each period, and something else happens at 0.
  void count_down(std::int64_t& value) {
    std::int64_t negated = -value;
    until(negated, 0);
    count(negated);
    value = -negated;
  }

  /// Something else happens as the count reaches `limit`.
  void until(std::int64_t value, std::int64_t limit) {
    const bool is_ahead = value <= limit && limit != Schedule::forever;
    entries_.push_back({value, is_ahead ? limit - value : Schedule::forever});
  }
  /// Something happens at each multiple of `interval`, or never if that is 0.
  void every(std::int64_t value, std::int64_t interval) {
    if (interval <= 1) return;
    const std::int64_t place = value % interval;
    entries_.push_back({value, place == 0 ? 0 : interval - place, interval, Schedule::forever});
  }
  /// The count picks this schedule's actions.
  void step_of(const Schedule& schedule, const ScheduleCycle& cycle, std::int64_t step) {
    const bool cycles = step >= cycle.first_step && step < cycle.end_step;
    const std::int64_t left = cycle.end_step == Schedule::forever ? cycle.end_step : cycle.end_step - step;
    entries_.push_back({step, schedule.steady_step_count(step), cycles ? cycle.length : 0, left});
  }

  /// A shorter skip would not be exact.
  void skip_at_least(std::int64_t period_count) { least_count_ = std::max(least_count_, period_count); }
  /// The periods that this listing skips.
  [[nodiscard]] std::int64_t skipped_count() const { return skipped_count_; }
  /// The simulation ends with this listing, since the period repeats without end.
  [[nodiscard]] bool is_endless() const { return is_endless_; }

 private:
  friend class PeriodSkipper;

  std::vector<Entry> entries_;
  std::vector<std::int64_t> growth_;  // of each entry in one period
  std::int64_t skipped_count_ = 0;
  std::int64_t least_count_ = 1;
  bool is_endless_ = false;
};

}  // namespace profsim
