#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "profsim/phase.hpp"

namespace profsim {

/// `train:7` is the eighth training batch that this process runs, across epochs and calls.
struct BatchId {
  Phase phase = Phase::train;
  std::int64_t index = 0;

  [[nodiscard]] std::string text() const;
  bool operator==(const BatchId&) const = default;
};

/// Consecutive batches of one phase: `train:2-4`.
struct Span {
  Phase phase = Phase::train;
  std::int64_t first_index = 0;
  std::int64_t count = 0;

  static std::optional<Span> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] BatchId first() const { return {phase, first_index}; }
  [[nodiscard]] BatchId last() const { return {phase, first_index + count - 1}; }
  [[nodiscard]] bool is_continued_by(const Span& next) const {
    return next.phase == phase && next.first_index == first_index + count;
  }
  bool operator==(const Span&) const = default;
};

}  // namespace profsim
