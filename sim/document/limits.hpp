#pragma once

#include <cstddef>
#include <cstdint>

// docs/reference/scenarios.md states these.
namespace profsim::limits {

inline constexpr std::size_t document_bytes = std::size_t{1} << 20;
inline constexpr std::size_t jsonl_bytes = std::size_t{256} << 20;
inline constexpr std::size_t nesting_depth = 64;
/// After aliases are expanded.
inline constexpr std::size_t value_count = 100'000;
inline constexpr std::size_t expanded_bytes = std::size_t{8} << 20;
/// Below 2^53, so that Python's float arithmetic on these numbers is exact.
inline constexpr std::int64_t number = 1'000'000'000'000'000;
inline constexpr std::size_t loader_count = 1000;
inline constexpr std::size_t argument_count = 1000;

}  // namespace profsim::limits
