#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace profsim {

inline constexpr std::size_t page_width = 80;

enum class Ink : std::uint8_t { bold, faint, red, green, yellow, cyan };

/// Colour never carries meaning by itself, so a report reads the same without it.
struct Palette {
  bool colour = false;

  [[nodiscard]] std::string paint(Ink ink, std::string_view text) const;
};

/// `head` and then the text, made printable and wrapped to the page, with later lines indented. Ends in a
/// newline.
std::string wrapped(std::string_view head, std::string_view text, std::size_t indent);

}  // namespace profsim
