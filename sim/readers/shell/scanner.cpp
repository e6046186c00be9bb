#include "readers/shell/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "document/limits.hpp"

namespace profsim::shell {
namespace {

constexpr std::string_view word_ends = " \t\n;&|<>()";

}  // namespace

Text Sources::add(std::string_view text, const Position& origin) {
  if (origins.size() > 1000)
    throw BadInput(origin, "past the limit of 1,000 files and arguments for a script");
  Letter place{
      .source_index = static_cast<std::uint16_t>(origins.size()), .line = origin.line + 1, .column = 1};
  origins.push_back(origin);
  Text letters;
  letters.reserve(text.size());
  for (const char letter : text) {
    letters.emplace_back(place).value = letter;
    place.column = letter == '\n' ? 1 : place.column + 1;
    place.line += letter == '\n' ? 1 : 0;
  }
  return letters;
}

Position Sources::position_of(const Letter& letter) const {
  return {origins.at(letter.source_index).source, letter.line, letter.column};
}

Scanner::Level::Level(Scanner& scanner) : scanner_(scanner) {
  if (++scanner.depth_ > limits::nesting_depth)
    throw BadInput(scanner.position_at(scanner.index_),
                   fmt::format("the script is nested past the limit of {} levels", limits::nesting_depth));
}

Position Scanner::position_at(std::size_t index) const {
  return sources_.position_of(text_.empty() ? Letter{} : text_[std::min(index, text_.size() - 1)]);
}

void Scanner::fail(std::size_t index, const std::string& cause) const {
  throw SyntaxError(position_at(index), cause);
}

bool Scanner::at(std::string_view letters) const {
  if (index_ + letters.size() > text_.size()) return false;
  return std::ranges::equal(letters, std::span(text_).subspan(index_, letters.size()),
                            [](char wanted, const Letter& letter) { return letter.is(wanted); });
}

bool Scanner::at_any(std::string_view letters) const {
  return !at_end() && std::ranges::any_of(letters, [this](char letter) { return text_[index_].is(letter); });
}

bool Scanner::at_keyword(std::string_view keyword) const {
  const std::size_t end = index_ + keyword.size();
  return at(keyword) && (end == text_.size() ||
                         std::ranges::any_of(word_ends, [&](char letter) { return text_[end].is(letter); }));
}

bool Scanner::take(std::string_view letters) {
  const bool found = at(letters);
  index_ += found ? letters.size() : 0;
  return found;
}

void Scanner::skip_blanks(bool lines) {
  while (true) {
    if (take(" ") || take("\t") || take("\\\n")) continue;
    if (at("#")) {
      while (!at_end() && !at("\n")) ++index_;
    }
    if (!lines || !take("\n")) return;
    read_here_documents();
  }
}

Redirection Scanner::read_here_document_head() {
  const bool strips_tabs = take("-");
  skip_blanks();
  Redirection redirection{Redirection::Kind::here_document, read_word(), std::make_shared<Text>()};
  std::string end = plain(redirection.word);
  std::erase_if(end, [](char letter) { return letter == '"' || letter == '\'' || letter == '\\'; });
  here_documents_.push_back({end, strips_tabs, redirection.body});
  return redirection;
}

void Scanner::read_here_documents() {
  for (const HereDocument& document : std::exchange(here_documents_, {})) {
    while (!at_end()) {
      while (document.strips_tabs && take("\t")) {
      }
      const std::size_t first = index_;
      while (!at_end() && !at("\n")) ++index_;
      const bool is_last = plain(part(text_, first, index_)) == document.end;
      take("\n");
      if (is_last) break;
      append(*document.body, part(text_, first, index_));
    }
  }
}

void Scanner::skip_until(std::string_view closer, std::size_t opener, bool in_quotes) {
  while (!take(closer)) {
    if (at_end()) fail(opener, fmt::format("the script ends before the {} that closes this", closer));
    skip_piece(in_quotes);
  }
}

void Scanner::skip_group(std::size_t opener) {
  const Level level(*this);
  while (!take(")")) {
    if (at_end()) fail(opener, "the script ends before the ) that closes this");
    take("(") ? skip_group(index_ - 1) : skip_piece(false);
  }
}

std::optional<Text> Scanner::read_arithmetic() {
  const std::size_t opener = index_;
  if (!take("((")) return std::nullopt;
  skip_group(opener);
  if (take(")")) return part(text_, opener + 2, index_ - 2);
  // Each of these is read twice, so nested ones would take for ever.
  if (++retry_count_ > 1000)
    throw BadInput(position_at(opener), "past the limit of 1,000 subshells that begin with ((");
  index_ = opener;
  return std::nullopt;
}

void Scanner::skip_dollar(bool in_quotes) {
  const Level level(*this);
  const std::size_t opener = index_++;
  if (read_arithmetic()) return;
  if (take("(")) {
    skip_statements();
    if (!take(")")) fail(opener, "the script ends before the ) that closes this");
  } else if (take("{")) {
    while (!take("}")) {
      if (at_end()) fail(opener, "the script ends before the } that closes this");
      skip_piece(in_quotes && !at("\""));
    }
  } else if (take("[")) {
    skip_until("]", opener, true);
  } else if (!in_quotes && take("'")) {
    while (!take("'")) {
      if (at_end()) fail(opener, "the script ends before the ' that closes this");
      index_ += at("\\") ? 2 : 1;
    }
  } else if (at_any("0123456789@*#?$!-")) {
    ++index_;
  } else {
    index_ += name_length(text_, index_);
  }
}

void Scanner::skip_piece(bool in_quotes) {
  const std::size_t opener = index_;
  if (at("$")) return skip_dollar(in_quotes);
  if (!in_quotes && take("\"")) return skip_until("\"", opener, true);
  if (at("`") || (!in_quotes && at("'"))) {
    const std::string closer(1, text_[index_++].value);
    while (!take(closer)) {
      if (at_end()) fail(opener, fmt::format("the script ends before the {} that closes this", closer));
      index_ += closer == "`" && at("\\") ? 2 : 1;
    }
    return;
  }
  index_ = std::min(text_.size(), index_ + (at("\\") ? 2 : 1));
}

Text Scanner::read_word() {
  const std::size_t first = index_;
  while (!at_end()) {
    const std::size_t opener = index_;
    const char before = index_ > first ? text_[index_ - 1].value : ' ';
    if (take("<(") || take(">(")) {
      const Level level(*this);
      skip_statements();
      if (!take(")")) fail(opener, "the script ends before the ) that closes this");
    } else if (before == '=' && take("(")) {
      for (skip_blanks(true); !take(")"); skip_blanks(true)) {
        const Level level(*this);
        if (read_word().empty()) fail(opener, "the script ends before the ) that closes this");
      }
    } else if (std::string_view("?*+@!").find(before) != std::string_view::npos && take("(")) {
      skip_group(opener);
    } else if (at_any(word_ends)) {
      break;
    } else {
      skip_piece(false);
    }
  }
  return part(text_, first, index_);
}

}  // namespace profsim::shell
