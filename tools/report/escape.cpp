#include "report/escape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "document/controls.hpp"
#include "document/text_file.hpp"

namespace profsim {
namespace {

std::string percent_encoded(std::string_view text, std::string_view special) {
  std::string encoded;
  for (const char letter : escape_wide_controls(valid_utf8(text))) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = byte >= 0x20 && special.find(letter) == std::string_view::npos;
    encoded += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : escape_wide_controls(valid_utf8(text))) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'':
      case '\t':
      case '\n':
      case '\r': escaped += fmt::format("&#{};", static_cast<int>(letter)); break;
      default: escaped += static_cast<unsigned char>(letter) < 0x20 ? "\uFFFD" : std::string(1, letter);
    }
    if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF")) escaped.back() = '\xBD';
  }
  return escaped;
}

std::string github_annotation(std::string_view level, const Position& position, std::string_view title,
                              std::string_view message) {
  std::error_code absent;
  std::string place;
  if (std::filesystem::exists(position.file(), absent)) {
    place = fmt::format("file={},", percent_encoded(position.file(), "%:,"));
    if (position.line > 0) place += fmt::format("line={},col={},", position.line, position.column);
  }
  // Past a step's tenth annotation GitHub keeps only the message, in the log.
  const std::string whole =
      fmt::format("{}{}{}: {}", position.text(), position.source ? ": " : "", title, message);
  return fmt::format("::{} {}title={}::{}\n", level, place, percent_encoded(title, "%:,"),
                     percent_encoded(whole, "%"));
}

}  // namespace profsim
