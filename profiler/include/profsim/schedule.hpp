#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace profsim {

/// What the profiler does during one step. No schedule gives `device_stopped`: PyTorch enters it by itself.
enum class Action : std::uint8_t { none, warmup, record, record_and_save, device_stopped };

/// PyTorch's spelling, such as "RECORD_AND_SAVE".
std::string_view name(Action action);

constexpr bool records(Action action) {
  return action == Action::record || action == Action::record_and_save;
}

/// The arguments of `torch.profiler.schedule`.
struct ScheduleOptions {
  std::int64_t wait = 0;
  std::int64_t warmup = 0;
  std::int64_t active = 1;
  std::int64_t repeat = 0;  ///< 0 repeats without end.
  std::int64_t skip_first = 0;
  bool skip_first_wait = false;

#if __cplusplus >= 202002L  // CUDA sources are often C++17
  bool operator==(const ScheduleOptions&) const = default;
#endif
};

/// One of a schedule's numbers is out of range.
struct InvalidScheduleNumber : std::invalid_argument {
  InvalidScheduleNumber(const char* number_name, const std::string& cause)
      : std::invalid_argument(cause), argument(number_name) {}

  const char* argument;  ///< such as "active"
};

/// A pure function from a step number, counted from 0, to an action.
class Schedule {
 public:
  static constexpr std::int64_t forever = std::numeric_limits<std::int64_t>::max();

  /// Throws std::invalid_argument, naming the number at fault, for what PyTorch refuses or one above 10^18.
  explicit Schedule(const ScheduleOptions& options);

  /// Cycles through the actions. Throws std::invalid_argument if there are none, or one is `device_stopped`.
  static Schedule cycling(std::vector<Action> actions);

  /// Each action for its count of steps, and the last for ever. Throws as `cycling` does, and unless each
  /// action has a count of 1 or more.
  static Schedule stretches(std::vector<Action> actions, const std::vector<std::int64_t>& step_counts);

  [[nodiscard]] Action action_at(std::int64_t step) const {
    if (step < options_.skip_first || step >= quick_end_) return action_by_division(step);
    const std::uint64_t fraction = reciprocal_ * static_cast<std::uint64_t>(step - origin_);
    if (fraction < warmup_fraction_) return Action::none;
    if (fraction < record_fraction_) return Action::warmup;
    return fraction < save_fraction_ ? Action::record : Action::record_and_save;
  }

  /// How many steps, from `step` on, are certain to have the action of `step`: at least 1, or `forever`.
  [[nodiscard]] std::int64_t steady_step_count(std::int64_t step) const;

  /// The number of whole cycles before `step`.
  [[nodiscard]] std::int64_t cycle_at(std::int64_t step) const;

  /// Whether any step is `record_and_save`.
  [[nodiscard]] bool ever_saves() const;

 private:
  Schedule() = default;
  void set_fractions();
  [[nodiscard]] std::size_t stretch_of(std::int64_t step) const;

  [[nodiscard]] Action action_by_division(std::int64_t step) const;
  [[nodiscard]] std::int64_t place_of(std::int64_t step) const { return (step - origin_) % period_; }

  ScheduleOptions options_;
  std::int64_t period_ = 1;
  std::int64_t origin_ = 0;  // the step at which the first cycle's wait begins
  std::int64_t end_ = forever;

  // While a step and the period both fit 31 bits, the fraction of a cycle that has passed, in units of 2^-64,
  // gives the action exactly for one multiplication.
  std::int64_t quick_end_ = 0;
  std::uint64_t reciprocal_ = 0;  // 2^64 / period, rounded up
  std::uint64_t warmup_fraction_ = 0;
  std::uint64_t record_fraction_ = 0;
  std::uint64_t save_fraction_ = 0;

  std::vector<Action> actions_;
  std::vector<std::int64_t> steady_counts_;
  std::vector<std::int64_t> stretch_ends_;
};

}  // namespace profsim
