#include "report/terminal.hpp"

#include <fmt/format.h>

#include <array>

namespace profsim {

std::string Palette::paint(Ink ink, std::string_view text) const {
  static constexpr std::array codes{"1", "2", "1;31", "32", "33", "36"};
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(ink)), text)
                : std::string(text);
}

}  // namespace profsim
