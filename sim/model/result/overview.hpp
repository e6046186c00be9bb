#pragma once

#include <array>
#include <cstdint>

#include "world/state_list.hpp"

namespace profsim {

/// Which actions each stretch of one phase ran under, in fixed memory: the cells widen as the phase grows.
class Overview {
 public:
  static constexpr std::int64_t most_cells = 256;

  Overview() = default;
  /// An even number, up to `most_cells`.
  explicit Overview(std::int64_t cell_count) : cell_count_(cell_count) {}

  /// Adds the phase's next batches, one or more.
  void append(std::int64_t count, Action action) {
    action_counts_[static_cast<std::size_t>(action)] += count;
    mark(count, bit(action));
  }

  [[nodiscard]] std::int64_t batch_count() const { return batch_count_; }
  [[nodiscard]] std::int64_t count_under(Action action) const {
    return action_counts_.at(static_cast<std::size_t>(action));
  }

  /// Returns the batches in a period.
  std::int64_t list_state(StateList& list);

  /// Whether a batch from `first` to `last` ran under `action`. Exact up to 256 batches; past that, it may
  /// count a batch within 1% of the phase's length from either end.
  [[nodiscard]] bool ran_under(Action action, std::int64_t first, std::int64_t last) const {
    for (std::int64_t cell = first >> shift_; cell <= last >> shift_; ++cell) {
      if ((cells_.at(static_cast<std::size_t>(cell)) & bit(action)) != 0) return true;
    }
    return false;
  }

  bool operator==(const Overview&) const = default;

 private:
  static std::uint8_t bit(Action action) {
    return static_cast<std::uint8_t>(1U << static_cast<unsigned>(action));
  }

  void mark(std::int64_t count, std::uint8_t action_bits) {
    const std::int64_t first = batch_count_;
    batch_count_ += count;
    const std::int64_t cell = (first - 1) >> shift_;
    if (cell != (batch_count_ - 1) >> shift_) return mark_from(first, action_bits);
    cells_[static_cast<std::size_t>(cell)] |= action_bits;
  }
  void mark_from(std::int64_t first, std::uint8_t action_bits);
  void widen();

  std::array<std::uint8_t, most_cells> cells_{};
  std::array<std::int64_t, static_cast<std::size_t>(Action::device_stopped) + 1> action_counts_{};
  std::int64_t cell_count_ = most_cells;
  std::int64_t batch_count_ = 0;
  int shift_ = 0;
};

}  // namespace profsim
