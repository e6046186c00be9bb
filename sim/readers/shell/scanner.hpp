#pragma once

#include "readers/shell/syntax.hpp"

namespace profsim::shell {

/// Walks over a script's text, and finds where its words end.
class Scanner {
 public:
  Scanner(const Text& text, const Sources& sources, std::size_t index = 0)
      : text_(text), sources_(sources), index_(index) {}
  virtual ~Scanner() = default;

  void skip_piece(bool in_quotes);
  /// Empty at an operator or the end.
  Text read_word();
  /// Spaces, continued lines and a comment, and with `lines` the ends of lines too.
  void skip_blanks(bool lines = false);

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] bool at_end() const { return index_ >= text_.size(); }

 protected:
  /// Counts one level against the limit on nesting.
  class Level {
   public:
    explicit Level(Scanner& scanner);
    ~Level() { --scanner_.depth_; }

   private:
    Scanner& scanner_;
  };

  /// Passes over the statements inside `$(`, up to its `)`.
  virtual void skip_statements() = 0;

  [[nodiscard]] bool at(std::string_view letters) const;
  [[nodiscard]] bool at_any(std::string_view letters) const;
  /// As a whole word.
  [[nodiscard]] bool at_keyword(std::string_view keyword) const;
  bool take(std::string_view letters);
  /// Reads up to the `))` that closes the `((` here, unless this is a subshell in a subshell.
  std::optional<Text> read_arithmetic();
  Redirection read_here_document_head();
  void skip_until(std::string_view closer, std::size_t opener, bool in_quotes);
  [[nodiscard]] Position position_at(std::size_t index) const;
  [[noreturn]] void fail(std::size_t index, const std::string& cause) const;

  const Text& text_;
  const Sources& sources_;
  std::size_t index_;

 private:
  struct HereDocument {
    std::string end;
    bool strips_tabs = false;
    std::shared_ptr<Text> body;
  };

  void skip_dollar(bool in_quotes);
  void skip_group(std::size_t opener);
  void read_here_documents();

  std::vector<HereDocument> here_documents_;
  std::size_t depth_ = 0;
  std::int64_t retry_count_ = 0;
};

}  // namespace profsim::shell
