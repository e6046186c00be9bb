#pragma once

#include <vector>

#include "hosts/terms.hpp"

namespace profsim {

using Stretches = std::vector<LoggedSteps>;

/// The stretches of steps that a run saves, in order. Skipped periods are kept as one pattern and a count.
class CapturedSteps {
 public:
  void push_back(const LoggedSteps& steps);
  void clear() { *this = {}; }
  /// Adds the last `stretch_count` stretches `count` times more, each time `shift` steps on. Returns false if
  /// they are too many to keep.
  bool repeat_last(std::int64_t stretch_count, std::int64_t shift, std::int64_t count);
  void move_on(std::int64_t shift);

  [[nodiscard]] std::int64_t size() const { return size_; }
  LoggedSteps operator[](std::int64_t index) const;
  /// Of the first stretch from `least_index` on that does not end before `step`, or else the size.
  [[nodiscard]] std::int64_t index_at(std::int64_t step, std::int64_t least_index = 0) const;
  /// Up to `most` stretches from `step` on.
  [[nodiscard]] Stretches from(std::int64_t step, std::size_t most) const;
  /// The same, less the steps of `others`.
  [[nodiscard]] Stretches without(const CapturedSteps& others, std::int64_t step, std::size_t most) const;

 private:
  struct Block {
    std::int64_t first_index = 0;
    Stretches pattern;
    std::int64_t shift = 0;
    std::int64_t count = 1;

    /// One with a count of 1 takes later stretches too, so its shift says nothing.
    [[nodiscard]] bool repeats() const { return count > 1 && shift != 0; }
    [[nodiscard]] std::int64_t last_step() const { return pattern.back().last + (count - 1) * shift; }
  };

  [[nodiscard]] const Block& block_of(std::int64_t index) const;

  std::vector<Block> blocks_;
  std::int64_t size_ = 0;
};

}  // namespace profsim
