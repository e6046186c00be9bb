#pragma once

#include <string>
#include <vector>

#include "scenario/batch.hpp"

namespace profsim {

/// Lists in a result are cut here. Their counts stay exact.
inline constexpr std::size_t longest_list = 1000;

/// Batches in running order, as spans that are each as long as they can be.
struct BatchList {
  std::vector<Span> spans;
  std::int64_t batch_count = 0;
  std::uint8_t phase_bits = 0;
  bool truncated = false;

  void append(const Span& span, std::size_t most_spans = longest_list) {
    // Stays below 2^63, since each of five phases is cut off near 10^18.
    batch_count += span.count;
    phase_bits |= static_cast<std::uint8_t>(1U << static_cast<unsigned>(span.phase));
    if (!spans.empty() && !truncated && spans.back().is_continued_by(span)) {
      spans.back().count += span.count;
    } else if (spans.size() < most_spans) {
      spans.push_back(span);
    } else {
      truncated = true;
    }
  }
  void append(const BatchList& later, std::size_t most_spans);

  /// Keeps the memory.
  void clear() {
    spans.clear();
    batch_count = 0;
    phase_bits = 0;
    truncated = false;
  }

  [[nodiscard]] bool empty() const { return batch_count == 0; }
  [[nodiscard]] bool holds(Phase phase) const {
    return (phase_bits >> static_cast<unsigned>(phase) & 1U) != 0;
  }
  [[nodiscard]] bool mixes_phases() const { return (phase_bits & (phase_bits - 1)) != 0; }
  /// For people: the first few spans, or "no batch".
  [[nodiscard]] std::string text() const;
  bool operator==(const BatchList&) const = default;
};

}  // namespace profsim
