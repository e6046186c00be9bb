#pragma once

#include <cstdint>
#include <string_view>

namespace profsim {

/// The part of a job that a batch belongs to.
enum class Phase : std::uint8_t { train, sanity, val, test, predict };

/// "train", "sanity", "val", "test" or "predict".
std::string_view name(Phase phase);

}  // namespace profsim
