#pragma once

#include <string_view>

#include "document/node.hpp"

namespace profsim {

/// As `parse_yaml`, for TOML.
Node parse_toml(std::string_view text, const Position& origin);

}  // namespace profsim
