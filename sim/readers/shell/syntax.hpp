#pragma once

#include <memory>

#include "document/position.hpp"
#include "readers/shell/text.hpp"

// Bash's grammar. A word keeps its quotes and expansions as they were written.
namespace profsim::shell {

/// The files and arguments that letters come from.
struct Sources {
  std::vector<Position> origins;

  Text add(std::string_view text, const Position& origin);
  [[nodiscard]] Position position_of(const Letter& letter) const;
};

struct Redirection {
  enum class Kind : std::uint8_t { other, output, input, here_string, here_document };

  Kind kind = Kind::other;
  Text word;
  std::shared_ptr<Text>
      body;  ///< of a here-document, which comes after the line; or else the sign, such as >>
};

struct Statement {
  enum class Kind : std::uint8_t {
    simple,      ///< words
    sequence,    ///< parts
    and_if,      ///< two parts
    or_if,       ///< two parts
    negation,    ///< one part
    subshell,    ///< parts, each in a shell of its own, as in a pipeline
    branch,      ///< the condition, then, and perhaps else
    while_loop,  ///< the condition and the body
    for_loop,    ///< the name and the items; the body
    selection,   ///< the word; its arms
    arm,         ///< the patterns; the body, and a second part if it does not end in ;;
    function,    ///< the name; the body
    arithmetic,  ///< the expression
    test         ///< the words between [[ and ]]
  };

  Kind kind = Kind::sequence;
  std::vector<Text> words;
  std::vector<Statement> parts;
  std::vector<Redirection> redirections;
};

/// What bash itself would reject.
class SyntaxError : public BadInput {
 public:
  using BadInput::BadInput;
};

/// These throw SyntaxError, or a plain BadInput past a limit.
Statement parse(const Text& text, const Sources& sources);
/// The words between an array's brackets.
std::vector<Text> parse_words(const Text& text, const Sources& sources);
/// The index after the quotes, expansion or letter at `index`.
std::size_t end_of_piece(const Text& text, std::size_t index, const Sources& sources, bool in_quotes = false);

}  // namespace profsim::shell
