#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace profsim {

/// Takes the decimal digits off the front of `text`. Empty if there are none, or their number does not fit.
template <class Integer = std::int64_t>
std::optional<Integer> take_digits(std::string_view& text) {
  Integer value = 0;
  if (text.starts_with('-')) return std::nullopt;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return error == std::errc{} ? std::optional(value) : std::nullopt;
}

/// The same for a text that holds nothing else.
template <class Integer = std::int64_t>
std::optional<Integer> parse_digits(std::string_view text) {
  const std::optional<Integer> value = take_digits<Integer>(text);
  return text.empty() ? value : std::nullopt;
}

}  // namespace profsim
