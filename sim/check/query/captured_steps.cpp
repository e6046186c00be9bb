#include "query/captured_steps.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "hosts/host.hpp"

namespace profsim {

void CapturedSteps::push_back(const LoggedSteps& steps) {
  if (blocks_.empty() || blocks_.back().count > 1) blocks_.push_back({size_});
  blocks_.back().pattern.push_back(steps);
  ++size_;
}

bool CapturedSteps::repeat_last(std::int64_t stretch_count, std::int64_t shift, std::int64_t count) {
  constexpr std::int64_t longest_pattern = 1'000'000;
  if (stretch_count > longest_pattern) return false;
  Block block{size_, {}, shift, count};
  for (std::int64_t index = size_ - stretch_count; index < size_; ++index) {
    const LoggedSteps steps = (*this)[index];
    block.pattern.push_back({steps.first + shift, steps.last + shift});
  }
  blocks_.push_back(std::move(block));
  size_ += stretch_count * count;
  return true;
}

void CapturedSteps::move_on(std::int64_t shift) {
  for (Block& block : blocks_) {
    for (LoggedSteps& steps : block.pattern) steps = {steps.first + shift, steps.last + shift};
  }
}

const CapturedSteps::Block& CapturedSteps::block_of(std::int64_t index) const {
  return *(std::ranges::upper_bound(blocks_, index, {}, &Block::first_index) - 1);
}

LoggedSteps CapturedSteps::operator[](std::int64_t index) const {
  const Block& block = block_of(index);
  const std::int64_t offset = index - block.first_index;
  const LoggedSteps& steps = block.pattern[static_cast<std::size_t>(offset % std::ssize(block.pattern))];
  const std::int64_t shift = offset / std::ssize(block.pattern) * block.shift;
  return {steps.first + shift, steps.last + shift};
}

std::int64_t CapturedSteps::index_at(std::int64_t step, std::int64_t least_index) const {
  // It gallops, since the answer is mostly the next stretch.
  std::int64_t reach = 1;
  while (reach > 0 && least_index < size_) {
    const std::int64_t index = std::min(least_index + reach, size_) - 1;
    const bool ends_before = (*this)[index].last < step;
    if (ends_before) least_index = index + 1;
    reach = ends_before ? 2 * reach : reach / 2;
  }
  return least_index;
}

Stretches CapturedSteps::from(std::int64_t step, std::size_t most) const {
  Stretches stretches;
  for (std::int64_t index = index_at(step); index < size_ && stretches.size() < most; ++index)
    stretches.push_back({std::max((*this)[index].first, step), (*this)[index].last});
  return stretches;
}

Stretches CapturedSteps::without(const CapturedSteps& others, std::int64_t step, std::size_t most) const {
  Stretches left;
  std::pair<const Block*, const Block*> blocks;
  std::int64_t covered_since = step;
  std::int64_t other_index = 0;
  for (std::int64_t index = index_at(step); index < size_ && left.size() < most;
       index = index_at(step, index)) {
    const LoggedSteps own = (*this)[index];
    step = std::max(step, own.first);
    other_index = others.index_at(step, other_index);
    const LoggedSteps other =
        other_index < others.size_ ? others[other_index] : LoggedSteps{Schedule::forever, Schedule::forever};
    if (other.first > step) {
      left.push_back({step, std::min(own.last, other.first - 1)});
      step = covered_since = left.back().last + 1;
      continue;
    }
    const std::pair now{&block_of(index), &others.block_of(other_index)};
    if (std::exchange(blocks, now) != now) covered_since = step;
    step = other.last + 1;
    const auto [mine, theirs] = now;
    if (!mine->repeats() || !theirs->repeats()) continue;
    // What holds through one period of both patterns holds until either ends.
    const std::int64_t period =
        product_or_zero(mine->shift / std::gcd(mine->shift, theirs->shift), theirs->shift);
    if (period != 0 && step - covered_since >= period)
      step = std::max(step, std::min(mine->last_step(), theirs->last_step()));
  }
  return left;
}

}  // namespace profsim
