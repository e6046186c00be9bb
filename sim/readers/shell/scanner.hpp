#pragma once

#include <string_view>

#include "readers/shell/variables.hpp"

namespace profsim::shell {

/// Walks over a script's text, and reads words with their quotes and expansions.
class Scanner {
 public:
  Scanner(std::string_view text, const Position& origin, Variables& variables)
      : text_(text), origin_(origin), variables_(variables), line_(origin.line + 1) {}

  [[nodiscard]] std::string_view rest() const { return text_.substr(index_); }
  [[nodiscard]] bool at_any(std::string_view letters) const {
    return !rest().empty() && letters.find(rest().front()) != std::string_view::npos;
  }
  /// The length of the variable's name that starts here.
  [[nodiscard]] std::size_t name_length() const;
  [[nodiscard]] Position position() const { return {origin_.source, line_, column_}; }

  void advance(std::size_t count = 1);
  bool take(std::string_view expected);
  /// Spaces, continued lines and a comment, but not the end of the line.
  void skip_blanks();
  void skip_line();

  /// Up to the next unquoted blank or operator. Where `splits`, unquoted expansions break into words.
  Text read_word(bool splits);

 private:
  void copy_letter(Text& out);
  void read_until(Text& out, std::string_view ends, bool quoted, bool splits);
  void read_expansion(Text& out, bool splits);
  std::optional<Text> read_braces();
  std::optional<Text> read_arithmetic();
  void skip_brackets(char open, char close);
  void require(std::string_view closer, const Position& start);

  std::string_view text_;
  Position origin_;
  Variables& variables_;
  std::size_t index_ = 0;
  int line_;
  int column_ = 1;
  std::size_t depth_ = 0;
};

}  // namespace profsim::shell
