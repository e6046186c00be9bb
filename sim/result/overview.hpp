#pragma once

#include <array>
#include <cstdint>

#include "profsim/schedule.hpp"

namespace profsim {

/// Which actions each stretch of one phase ran under, in fixed memory: the cells widen as the phase grows.
class Overview {
 public:
  /// Adds the phase's next batches.
  void append(std::int64_t count, Action action) {
    const std::int64_t first = batch_count_;
    batch_count_ += count;
    while ((batch_count_ - 1) >> shift_ >= cell_count) widen();
    const std::int64_t last_cell = (batch_count_ - 1) >> shift_;
    for (std::int64_t cell = first >> shift_; cell <= last_cell; ++cell) {
      cells_[static_cast<std::size_t>(cell)] |= bit(action);
    }
  }

  [[nodiscard]] std::int64_t batch_count() const { return batch_count_; }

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
  static constexpr std::int64_t cell_count = 256;

  static std::uint8_t bit(Action action) {
    return static_cast<std::uint8_t>(1U << static_cast<unsigned>(action));
  }

  [[gnu::noinline]] void widen() {
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      cells_[cell] = cell < cells_.size() / 2 ? cells_[2 * cell] | cells_[2 * cell + 1] : 0;
    }
    ++shift_;
  }

  std::array<std::uint8_t, cell_count> cells_{};
  std::int64_t batch_count_ = 0;
  int shift_ = 0;
};

}  // namespace profsim
