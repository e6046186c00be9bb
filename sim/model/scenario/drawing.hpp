#pragma once

#include <array>

#include "scenario/generator.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

/// One random job in the making. It first settles how rare features are and how large numbers, so that most
/// jobs hold only a few features.
class Drawing : public Generator {
 public:
  Drawing(const Generator& generator, Scenario& drawn)
      : Generator(generator),
        job(drawn),
        rarity_(pick(std::array{3, 6, 6, 16})),
        size_(pick(std::array{1, 2, 2, 3, 3, 4, 6, 12})) {}

  /// Whether an optional feature is on.
  bool feature(std::int64_t rarer = 1) { return one_in(rarity_ * rarer); }
  std::int64_t number(std::int64_t least, std::int64_t times_size = 1) {
    return between(least, least + size_ * times_size);
  }
  [[nodiscard]] std::int64_t size() const { return size_; }

  Scenario& job;

 private:
  std::int64_t rarity_;
  std::int64_t size_;
};

}  // namespace profsim
