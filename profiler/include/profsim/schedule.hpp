#pragma once

#include <cstdint>
#include <limits>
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
    if (step < options_.skip_first || step >= end_) return Action::none;
    const std::int64_t place = place_of(step);
    if (!actions_.empty())
      return actions_[stretch_ends_.empty() ? static_cast<std::size_t>(place) : stretch_of(step)];
    if (place < options_.wait) return Action::none;
    if (place < options_.wait + options_.warmup) return Action::warmup;
    return place + 1 < period_ ? Action::record : Action::record_and_save;
  }

  /// How many steps, from `step` on, are certain to have the action of `step`: at least 1, or `forever`.
  [[nodiscard]] std::int64_t steady_step_count(std::int64_t step) const;

  /// The number of whole cycles before `step`.
  [[nodiscard]] std::int64_t cycle_at(std::int64_t step) const;

  /// Whether any step is `record_and_save`.
  [[nodiscard]] bool ever_saves() const;

 private:
  Schedule() = default;
  void set_period(std::int64_t period);
  [[nodiscard]] std::size_t stretch_of(std::int64_t step) const;

  /// The step's place in its cycle. Where both fit 32 bits, the fraction of a cycle that has passed gives it
  /// exactly, for a third of the cost of a division.
  [[nodiscard]] std::int64_t place_of(std::int64_t step) const {
    const std::int64_t offset = step - origin_;
    if ((offset | period_) >> 31 != 0) return offset % period_;
    const std::uint64_t fraction = reciprocal_ * static_cast<std::uint64_t>(offset);
    return static_cast<std::int64_t>(((fraction >> 32) + 1) * static_cast<std::uint64_t>(period_) >> 32);
  }

  ScheduleOptions options_;
  std::int64_t period_ = 1;
  std::uint64_t reciprocal_ = 0;  // 2^64 / period, rounded up
  std::int64_t origin_ = 0;       // the step at which the first cycle's wait begins
  std::int64_t end_ = forever;
  std::vector<Action> actions_;
  std::vector<std::int64_t> steady_counts_;
  std::vector<std::int64_t> stretch_ends_;
};

}  // namespace profsim
