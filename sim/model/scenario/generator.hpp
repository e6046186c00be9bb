#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>

namespace profsim {

/// One case's random numbers (SplitMix64). They depend on the seed and the case's index alone, so a case is
/// the same on any thread, compiler and standard library. Draw once in a statement: C++ leaves the order of a
/// call's arguments open.
class Generator {
 public:
  Generator(std::uint64_t seed, std::uint64_t case_index) : state_(mixed(mixed(seed) + case_index)) {}

  /// From `least` to `most`, both included.
  [[gnu::always_inline]] std::int64_t between(std::int64_t least, std::int64_t most) {
    const std::uint64_t width = static_cast<std::uint64_t>(most - least) + 1;
    const std::uint64_t bits = mixed(state_ += 0x9e3779b97f4a7c15);
    return least + static_cast<std::int64_t>(width >> 24 == 0 ? (bits >> 24) * width >> 40 : bits % width);
  }

  /// The same, but half of the time near `least`, at a scale that is itself random.
  std::int64_t mostly_low(std::int64_t least, std::int64_t most) {
    std::int64_t width = most - least;
    if (one_in(2)) {
      const std::int64_t scale = (std::int64_t{1} << between(1, bit_count(width))) - 1;
      width = scale < width ? scale : width;
    }
    return between(least, least + width);
  }

  [[gnu::always_inline]] bool one_in(std::int64_t count) { return between(1, count) == 1; }

  template <class Values>
  auto pick(const Values& values) {
    return values[static_cast<std::size_t>(between(0, static_cast<std::int64_t>(std::size(values)) - 1))];
  }

 private:
  static std::uint64_t mixed(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
  static std::int64_t bit_count(std::int64_t width) {
    return static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(width) | 1));
  }

  std::uint64_t state_;
};

}  // namespace profsim
