#include "result/overview.hpp"

#include <bit>

namespace profsim {

[[gnu::noinline]] void Overview::mark_from(std::int64_t first, std::uint8_t action_bits) {
  while ((batch_count_ - 1) >> shift_ >= cell_count_) widen();
  const std::int64_t last_cell = (batch_count_ - 1) >> shift_;
  for (std::int64_t cell = first >> shift_; cell <= last_cell; ++cell)
    cells_[static_cast<std::size_t>(cell)] |= action_bits;
}

void Overview::widen() {
  const auto half = static_cast<std::size_t>(cell_count_ / 2);
  for (std::size_t cell = 0; cell < half; ++cell) cells_[cell] = cells_[2 * cell] | cells_[2 * cell + 1];
  std::fill_n(cells_.begin() + cell_count_ / 2, half, 0);
  ++shift_;
}

/// A cell that is as wide as a period, and holds a skipped batch, holds each of the period's actions: a whole
/// period runs on either side of a skip.
std::int64_t Overview::list_state(StateList& list) {
  std::int64_t period = 0;
  std::uint8_t action_bits = 0;
  for (std::size_t action = 0; action < action_counts_.size(); ++action) {
    const std::int64_t growth = list.count(action_counts_[action]);
    period += growth;
    if (growth > 0) action_bits |= bit(static_cast<Action>(action));
  }
  if (std::popcount(action_bits) > 1) list.skip_at_least(cell_count_ + 1 - batch_count_ / period);
  if (period > 0 && list.skipped_count() > 0) mark(period * list.skipped_count(), action_bits);
  return period;
}

}  // namespace profsim
