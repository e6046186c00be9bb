#include "readers/shell/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/limits.hpp"
#include "readers/shell/arithmetic.hpp"

namespace profsim::shell {
namespace {

constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

Text marked(Text text, bool Letter::*mark) {
  for (Letter& letter : text) letter.*mark = true;
  return text;
}

/// An array's name alone stands for its first item.
std::optional<Text> first_item(std::optional<Text> value) {
  if (!value || std::ranges::any_of(*value, &Letter::conditional)) return value;
  value->erase(std::ranges::find(*value, Letter::word_break, &Letter::value), value->end());
  return value;
}

}  // namespace

std::size_t Scanner::name_length() const {
  return std::min(rest().size(), rest().find_first_not_of(name_letters));
}

void Scanner::advance(std::size_t count) {
  for (; count > 0 && index_ < text_.size(); --count) {
    const bool ends_line = text_[index_++] == '\n';
    line_ += ends_line ? 1 : 0;
    column_ = ends_line ? 1 : column_ + 1;
  }
}

bool Scanner::take(std::string_view expected) {
  const bool found = rest().starts_with(expected);
  advance(found ? expected.size() : 0);
  return found;
}

void Scanner::skip_blanks() {
  while (take(" ") || take("\t") || take("\\\n")) continue;
  if (at_any("#")) skip_line();
}

void Scanner::skip_line() { advance(rest().find('\n')); }

Text Scanner::read_word(bool splits) {
  Text word;
  read_until(word, " \t\n;&|<>()", false, splits);
  return word;
}

void Scanner::copy_letter(Text& out) {
  if (!rest().empty()) out.push_back({.value = rest().front(), .line = line_, .column = column_});
  advance();
}

void Scanner::require(std::string_view closer, const Position& start) {
  if (!take(closer))
    throw BadInput(start, fmt::format("the script ends before the {} that closes this", closer));
}

void Scanner::read_until(Text& out, std::string_view ends, bool quoted, bool splits) {
  if (++depth_ > limits::nesting_depth) {
    throw BadInput(position(),
                   fmt::format("nested deeper than the limit of {} levels", limits::nesting_depth));
  }
  while (!rest().empty() && !at_any(ends)) {
    const Position start = position();
    if (take("\\\n")) continue;
    if (at_any("$`")) {
      read_expansion(out, splits && !quoted);
    } else if (!quoted && take("\"")) {
      read_until(out, "\"", true, splits);
      require("\"", start);
    } else if (!quoted && take("'")) {
      while (!rest().empty() && !at_any("'")) copy_letter(out);
      require("'", start);
    } else {
      take("\\");
      copy_letter(out);
    }
  }
  --depth_;
}

void Scanner::read_expansion(Text& out, bool splits) {
  const std::size_t first = index_;
  const Position start = position();
  std::optional<Text> value;
  if (take("$@") || take("$*") || take("${@}")) return;  // what follows `--` takes their place
  if (take("$((")) {
    value = read_arithmetic();
  } else if (take("${")) {
    value = read_braces();
    require("}", start);
  } else if (take("$(")) {
    skip_brackets('(', ')');
    require(")", start);
  } else if (take("`")) {
    // `# a comment` is a common way to annotate a continued line.
    if (at_any("#")) value = Text{};
    advance(rest().find('`'));
    require("`", start);
  } else if (advance(); name_length() > 0) {
    const std::size_t length = at_any("0123456789") ? 1 : name_length();
    value = first_item(variables_.value_of(std::string(rest().substr(0, length))));
    advance(length);
  } else if (at_any("#?$!")) {
    advance();
  }
  if (!value) {
    variables_.charge(index_ - first);
    for (const char letter : text_.substr(first, index_ - first)) {
      const bool blank = letter == ' ' || letter == '\t' || letter == '\n';
      out.push_back({blank ? '_' : letter, true, false, false, start.line, start.column});
    }
    return;
  }
  for (Letter letter : *value) {
    if (splits && (letter.value == ' ' || letter.value == '\t' || letter.value == '\n'))
      letter.value = Letter::word_break;
    out.push_back(letter);
  }
}

std::optional<Text> Scanner::read_braces() {
  const std::string name(rest().substr(0, name_length()));
  advance(name.size());
  const bool whole_array = take("[@]") || take("[*]");
  std::optional<Text> value = whole_array ? variables_.value_of(name) : first_item(variables_.value_of(name));
  if (at_any("}")) return value;
  const bool empty_is_unset = take(":");
  if (name.empty() || !at_any("-=+?")) {
    skip_brackets('{', '}');
    return std::nullopt;
  }
  const char operation = rest().front();
  advance();
  Text other;
  read_until(other, "}", false, false);
  if (operation == '?') return value;
  const bool is_set = value && !(empty_is_unset && value->empty());
  const bool doubtful = value && (std::ranges::any_of(*value, &Letter::conditional) ||
                                  std::ranges::any_of(*value, &Letter::unresolved));
  if (operation == '+')
    return !value || doubtful ? marked(other, &Letter::conditional) : is_set ? other : Text{};
  if (is_set) return value;
  if (!value) other = marked(other, &Letter::assumed);
  if (operation == '=') variables_.assign(name, other, false);
  return other;
}

std::optional<Text> Scanner::read_arithmetic() {
  const Position start = position();
  Text expression;
  for (int open = 0; !rest().empty() && (open > 0 || !at_any(")"));) {
    open += at_any("(") ? 1 : at_any(")") ? -1 : 0;
    if (at_any("$`")) {
      if (++depth_ > limits::nesting_depth) require("))", start);
      read_expansion(expression, false);
      --depth_;
    } else if (const std::size_t length = name_length(); length > 0 && !at_any("0123456789")) {
      const Text value = variables_.value_of(std::string(rest().substr(0, length))).value_or(Text{{'?'}});
      expression.insert(expression.end(), value.begin(), value.end());
      advance(length);
    } else {
      copy_letter(expression);
    }
  }
  require(")", start);
  skip_brackets('(', ')');
  require(")", start);
  const std::optional<std::int64_t> number = evaluate(plain(expression));
  if (!number) return std::nullopt;
  Text digits;
  for (const char digit : std::to_string(*number)) {
    digits.push_back({digit, false, std::ranges::any_of(expression, &Letter::conditional),
                      std::ranges::any_of(expression, &Letter::assumed), start.line, start.column});
  }
  return digits;
}

/// Stops at the bracket that closes one already open.
void Scanner::skip_brackets(char open, char close) {
  char quote = 0;
  for (int depth = 0; !rest().empty(); advance()) {
    const char letter = rest().front();
    if (letter == '\\' && quote != '\'') {
      advance();
    } else if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter == open) {
      ++depth;
    } else if (letter == close && depth-- == 0) {
      return;
    }
  }
}

}  // namespace profsim::shell
