#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profsim::shell {

/// A character that remembers where it was written, and how sure it is, through any number of variables.
struct Letter {
  /// It stands where there is no character but something to remember, such as empty quotes.
  static constexpr char nothing = '\0';

  char value = nothing;
  bool unresolved = false;   ///< it spells something from outside the script, as that was written
  bool conditional = false;  ///< it is there on only some of the script's paths
  bool assumed = false;      ///< it is the default of a `${NAME:-default}`
  bool quoted = false;
  std::uint16_t source_index = 0;
  int line = 0;
  int column = 0;

  /// Whether the shell would read it as this piece of syntax.
  [[nodiscard]] bool is(char letter) const { return value == letter && !unresolved; }
};

using Text = std::vector<Letter>;

std::string plain(const Text& text);
/// The text, if it is the same on every path and none of it comes from outside.
std::optional<std::string> known(const Text& text);
bool is_assumed(const Text& text);

/// Letters that stand where `place` does, and are as sure as it.
Text text_like(std::string_view text, Letter place);
Text marked(Text text, bool Letter::*mark);
Text part(const Text& text, std::size_t first, std::size_t end = std::string::npos);
void append(Text& text, const Text& more);
Text joined(const std::vector<Text>& texts, char separator);

bool same(const Text& left, const Text& right);
/// What a variable holds after either of two paths: the words that they share, and the rest as conditional.
Text either(const Text& left, const Text& right);

/// The length of the variable's name that the text has at `index`.
std::size_t name_length(const Text& text, std::size_t index = 0);

}  // namespace profsim::shell
