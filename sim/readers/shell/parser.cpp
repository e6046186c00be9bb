#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "document/quoting.hpp"
#include "document/spelling.hpp"
#include "readers/shell/scanner.hpp"

namespace profsim::shell {
namespace {

class Parser final : public Scanner {
 public:
  using Scanner::Scanner;
  using Kind = Statement::Kind;

  Statement read_all() {
    Statement all = read_sequence();
    if (!at_end()) fail_here();
    return all;
  }

 private:
  void skip_statements() override { read_sequence(); }

  [[noreturn]] void fail_here() {
    const std::size_t first = index_;
    const Text word = at_any(";&|<>()\n") ? part(text_, first, first + 1) : read_word();
    fail(first, "bash does not expect " + in_quotes(shown_word(plain(word))) + " here");
  }

  bool take_keyword(std::string_view keyword) { return at_keyword(keyword) && take(keyword); }

  void require(std::string_view closer, std::size_t opener) {
    skip_blanks(true);
    if (at_end()) fail(opener, fmt::format("the script ends before the {} that closes this", closer));
    if (!take(closer)) fail_here();
  }

  [[nodiscard]] bool at_closer() const {
    static constexpr std::array closers{"then", "elif", "else", "fi", "do", "done", "esac", "}"};
    return at_end() || at(")") || at(";;") || at(";&") ||
           std::ranges::any_of(closers, [this](const char* word) { return at_keyword(word); });
  }

  Statement read_sequence() {
    const Level level(*this);
    Statement sequence;
    for (skip_blanks(true); !at_closer(); skip_blanks(true)) {
      Statement statement = read_alternatives();
      if (take("&")) {
        statement = wrap(Kind::subshell, std::move(statement));
      } else if (!at_closer() && !take(";") && !at("\n")) {
        fail_here();
      }
      sequence.parts.push_back(std::move(statement));
    }
    return sequence;
  }

  template <class... Parts>
  static Statement wrap(Kind kind, Parts... parts) {
    Statement statement{kind};
    (statement.parts.push_back(std::move(parts)), ...);
    return statement;
  }

  Statement read_alternatives() {
    constexpr int longest_chain = 200;
    Statement left = read_pipeline();
    for (int length = 0; at("&&") || at("||"); ++length) {
      if (length == longest_chain)
        throw BadInput(position_at(index_), "past the limit of 200 commands joined by && and ||");
      const Kind kind = at("&&") ? Kind::and_if : Kind::or_if;
      index_ += 2;
      skip_blanks(true);
      left = wrap(kind, std::move(left), read_pipeline());
    }
    return left;
  }

  Statement read_pipeline() {
    bool negates = false;
    for (skip_blanks(); at_keyword("!") || at_keyword("time"); skip_blanks())
      negates ^= read_word().size() == 1;
    Statement pipeline = wrap(Kind::subshell, read_command());
    while (!at("||") && (take("|&") || take("|"))) {
      skip_blanks(true);
      pipeline.parts.push_back(read_command());
    }
    Statement whole = pipeline.parts.size() == 1 ? std::move(pipeline.parts.front()) : std::move(pipeline);
    return negates ? wrap(Kind::negation, std::move(whole)) : std::move(whole);
  }

  Statement read_command() {
    std::optional<Statement> compound = read_compound();
    if (!compound) return read_simple();
    for (skip_blanks(); read_redirection(*compound);) skip_blanks();
    return std::move(*compound);
  }

  std::optional<Statement> read_compound() {
    const std::size_t opener = index_;
    if (std::optional<Text> expression = read_arithmetic())
      return Statement{Kind::arithmetic, {std::move(*expression)}};
    if (take("(")) return wrap(Kind::subshell, read_until(")", opener));
    if (take_keyword("{")) return read_until("}", opener);
    if (take_keyword("if")) return read_branch(opener);
    if (take_keyword("for") || take_keyword("select")) return read_for(opener);
    if (take_keyword("case")) return read_case(opener);
    if (take_keyword("[[")) return read_test(opener);
    if (take_keyword("coproc")) {
      const Level level(*this);
      skip_blanks();
      const std::size_t start = index_;
      const bool has_name = !at("{") && !read_word().empty();
      skip_blanks();
      if (!has_name || (!at("{") && !at("("))) index_ = start;
      return wrap(Kind::subshell, read_command());
    }
    if (take_keyword("function")) {
      skip_blanks();
      return read_function(read_word());
    }
    const bool until = take_keyword("until");
    if (!until && !take_keyword("while")) return std::nullopt;
    Statement condition = read_until("do", opener);
    if (until) condition = wrap(Kind::negation, std::move(condition));
    return wrap(Kind::while_loop, std::move(condition), read_until("done", opener));
  }

  Statement read_until(std::string_view closer, std::size_t opener) {
    Statement sequence = read_sequence();
    require(closer, opener);
    return sequence;
  }

  Statement read_branch(std::size_t opener) {
    const Level level(*this);
    Statement branch = wrap(Kind::branch, read_until("then", opener));
    branch.parts.push_back(read_sequence());
    if (take_keyword("elif")) {
      branch.parts.push_back(read_branch(opener));
      return branch;
    }
    if (take_keyword("else")) branch.parts.push_back(read_sequence());
    require("fi", opener);
    return branch;
  }

  Statement read_loop_body(std::size_t opener) {
    skip_blanks();
    take(";");
    skip_blanks(true);
    if (take_keyword("{")) return read_until("}", opener);
    require("do", opener);
    return read_until("done", opener);
  }

  Statement read_for(std::size_t opener) {
    skip_blanks();
    if (const std::optional<Text> head = read_arithmetic()) {
      std::vector<Text> clauses(1);
      for (const Letter& letter : *head)
        letter.is(';') ? void(clauses.emplace_back()) : clauses.back().push_back(letter);
      if (clauses.size() != 3) fail(opener, "this for loop needs three expressions");
      if (trimmed(plain(clauses[1])).empty()) clauses[1] = text_like("1", text_[opener]);
      // The third part runs after each round, even one that `continue` ends.
      Statement loop = wrap(Kind::while_loop, Statement{Kind::arithmetic, {clauses[1]}},
                            read_loop_body(opener), Statement{Kind::arithmetic, {clauses[2]}});
      // That the first part comes to 0 is no failure.
      return wrap(Kind::sequence, wrap(Kind::negation, Statement{Kind::arithmetic, {clauses[0]}}),
                  std::move(loop));
    }
    Statement loop{Kind::for_loop, {read_word()}};
    skip_blanks(true);
    if (!take_keyword("in")) loop.words.push_back(text_like("\"$@\"", text_[opener]));
    for (skip_blanks(); !at_end() && !at_any(";\n") &&
                        (loop.words.size() == 1 || !at_keyword("do") || plain(loop.words[1]) != "\"$@\"");
         skip_blanks()) {
      if (loop.words.emplace_back(read_word()).empty()) fail_here();
    }
    // What `select` sets is up to whoever answers it.
    if (text_[opener].is('s')) loop.words = {loop.words.front(), text_like("$REPLY", text_[opener])};
    loop.parts.push_back(read_loop_body(opener));
    return loop;
  }

  Statement read_case(std::size_t opener) {
    skip_blanks();
    Statement selection{Kind::selection, {read_word()}};
    require("in", opener);
    for (skip_blanks(true); !at_end() && !at_keyword("esac"); skip_blanks(true)) {
      Statement& arm = selection.parts.emplace_back(Statement{Kind::arm});
      take("(");
      do {
        skip_blanks();
        arm.words.push_back(read_word());
        skip_blanks();
      } while (take("|"));
      require(")", opener);
      arm.parts.push_back(read_sequence());
      if (take(";;&") || take(";&")) {
        arm.parts.emplace_back();
      } else if (!take(";;")) {
        break;
      }
    }
    require("esac", opener);
    return selection;
  }

  Statement read_test(std::size_t opener) {
    Statement test{Kind::test};
    for (skip_blanks(true); !take_keyword("]]"); skip_blanks(true)) {
      if (at_end()) fail(opener, "the script ends before the ]] that closes this");
      const std::size_t first = index_;
      if (!take("&&") && !take("||") && read_word().empty()) ++index_;
      test.words.push_back(part(text_, first, index_));
    }
    return test;
  }

  Statement read_function(Text name) {
    const Level level(*this);
    skip_blanks();
    if (const std::size_t opener = index_; take("(")) require(")", opener);
    skip_blanks(true);
    Statement function = wrap(Kind::function, read_command());
    function.words.push_back(std::move(name));
    return function;
  }

  Statement read_simple() {
    Statement command{Kind::simple};
    for (skip_blanks();; skip_blanks()) {
      if (read_redirection(command)) continue;
      if (command.words.size() == 1 && at("(")) return read_function(std::move(command.words.front()));
      Text word = read_word();
      if (word.empty()) break;
      command.words.push_back(std::move(word));
    }
    if (!command.words.empty() || !command.redirections.empty()) return command;
    if (at_end()) fail(index_, "the script ends before this command does");
    fail_here();
    return command;
  }

  bool read_redirection(Statement& statement) {
    using Use = Redirection::Kind;
    const std::size_t first = index_;
    while (at_any("0123456789")) ++index_;
    const std::string stream = plain(part(text_, first, index_));
    if (at("<(") || at(">(") || (!at_any("<>") && !at("&>"))) {
      index_ = first;
      return false;
    }
    Use use = Use::other;
    if (take("<<<")) {
      use = Use::here_string;
    } else if (take("<<")) {
      statement.redirections.push_back(read_here_document_head());
      return true;
    } else if (take("&>>") || take("&>") || take(">>") || take(">&") || take(">|") || take(">")) {
      use = stream.empty() || stream == "1" ? Use::output : Use::other;
    } else if (!take("<&") && !take("<>") && take("<")) {
      use = Use::input;
    }
    const Text sign = part(text_, first, index_);
    skip_blanks();
    statement.redirections.push_back({use, read_word(), std::make_shared<Text>(sign)});
    return true;
  }
};

}  // namespace

Statement parse(const Text& text, const Sources& sources) { return Parser(text, sources).read_all(); }

std::vector<Text> parse_words(const Text& text, const Sources& sources) {
  Parser parser(text, sources);
  std::vector<Text> words;
  for (parser.skip_blanks(true); !parser.at_end(); parser.skip_blanks(true)) {
    if (words.emplace_back(parser.read_word()).empty()) break;
  }
  return words;
}

std::size_t end_of_piece(const Text& text, std::size_t index, const Sources& sources, bool in_quotes) {
  Parser parser(text, sources, index);
  parser.skip_piece(in_quotes);
  return parser.index();
}

}  // namespace profsim::shell
