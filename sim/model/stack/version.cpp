#include "stack/version.hpp"

#include <fmt/format.h>

#include "document/numbers.hpp"

namespace profsim {

std::optional<Version> Version::parse(std::string_view text) {
  if (text == "main") return unreleased();
  if (text.starts_with('v') || text.starts_with('V')) text.remove_prefix(1);
  const auto take_number = [&text](int& part) {
    const std::optional<int> number = take_digits<int>(text);
    part = number.value_or(part);
    return number.has_value();
  };
  const auto take_dot = [&text] {
    const bool found = text.size() > 1 && text[0] == '.' && text[1] >= '0' && text[1] <= '9';
    text.remove_prefix(found ? 1 : 0);
    return found;
  };
  Version version;
  if (!take_number(version.major) || !take_dot() || !take_number(version.minor)) return std::nullopt;
  if (take_dot() && !take_number(version.patch)) return std::nullopt;
  for (const std::string_view suffix : {"+", "a", "b", "rc", "dev", ".dev", ".post", "-"}) {
    if (text.empty() || text.starts_with(suffix)) return version;
  }
  return std::nullopt;
}

std::string Version::text() const {
  return *this == unreleased() ? "main" : fmt::format("{}.{}.{}", major, minor, patch);
}

}  // namespace profsim
