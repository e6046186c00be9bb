#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "document/paragraph.hpp"

namespace profsim {

enum class Ink : std::uint8_t { bold, faint, red, green, yellow, cyan };

/// Colour never carries meaning by itself, so a report reads the same without it.
struct Palette {
  bool colour = false;

  [[nodiscard]] std::string paint(Ink ink, std::string_view text) const;
};

}  // namespace profsim
