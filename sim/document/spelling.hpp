#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profsim {

using Words = std::span<const std::string_view>;

std::string_view trimmed(std::string_view text);

inline bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

/// One part more than there are separators, the empty ones too.
std::vector<std::string> split_at(std::string_view text, char separator);

/// Trimmed, in lower case, and with `_` for `-` and a space: the form in which choices are compared.
std::string folded(std::string_view word);

/// Valid UTF-8 on one line, with escapes in place of the control characters that a terminal would obey.
std::string printable(std::string_view text);

/// The user's text for a message: in quotes, on one line, with no URL's credentials, and cut if it is long.
std::string in_quotes(std::string_view whole);

/// The known word that `word` is most likely a slip for.
std::optional<std::string_view> nearest_word(std::string_view word, Words known);

/// "did you mean 'wait'?", or else "expected one of: ...".
std::string suggest_word(std::string_view word, Words known);

/// One word for a POSIX shell, in quotes unless it is plain.
std::string shell_word(const std::string& word);

/// "1,000,000".
std::string grouped(std::int64_t number);

/// "1 batch", "2 batches". The plural adds "s" unless it is given.
std::string counted(std::int64_t count, std::string_view singular, std::string_view plural = {});

template <class Parts>
std::string joined(const Parts& parts, std::string_view separator = ", ") {
  std::string text;
  bool first = true;
  for (const auto& part : parts) {
    if (!first) text += separator;
    text += part;
    first = false;
  }
  return text;
}

}  // namespace profsim
