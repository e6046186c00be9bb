#include "document/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>

namespace profsim {
namespace {

struct WideControl {
  unsigned code_point = 0;
  std::size_t byte_count = 0;
};

std::optional<WideControl> wide_control_at(std::string_view text) {
  const auto byte = [text](std::size_t index) {
    return index < text.size() ? static_cast<unsigned char>(text[index]) : 0U;
  };
  if (byte(0) == 0xC2 && byte(1) >= 0x80 && byte(1) < 0xA0) return WideControl{byte(1), 2};
  if (byte(0) == 0xD8 && byte(1) == 0x9C) return WideControl{0x061C, 2};
  if (byte(0) != 0xE2 || text.size() < 3) return std::nullopt;
  const unsigned code = 0x2000U | ((byte(1) & 0x3FU) << 6U) | (byte(2) & 0x3FU);
  const bool is_control = code == 0x200E || code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
                          (code >= 0x2066 && code <= 0x2069);
  return is_control ? std::optional(WideControl{code, 3}) : std::nullopt;
}

}  // namespace

std::string escape_wide_controls(std::string text) {
  if (std::ranges::none_of(text, [](char letter) { return static_cast<unsigned char>(letter) >= 0x80; }))
    return text;
  std::string escaped;
  for (std::string_view rest = text; !rest.empty();) {
    const std::optional<WideControl> control = wide_control_at(rest);
    escaped += control ? fmt::format("\\u{:04x}", control->code_point) : std::string(1, rest.front());
    rest.remove_prefix(control ? control->byte_count : 1);
  }
  return escaped;
}

}  // namespace profsim
