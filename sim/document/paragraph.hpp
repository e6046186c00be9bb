#pragma once

#include <string>
#include <string_view>

namespace profsim {

inline constexpr std::size_t page_width = 80;

/// `head` and then the text, made printable and wrapped to the page, with later lines indented. Ends in a
/// newline.
std::string wrapped(std::string_view head, std::string_view text, std::size_t indent);

}  // namespace profsim
