#include "readers/shell/script.hpp"

#include <algorithm>
#include <utility>

#include "document/spelling.hpp"
#include "readers/shell/scanner.hpp"

namespace profsim {
namespace {

using shell::Letter;
using shell::Text;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

class ScriptReader {
 public:
  ScriptReader(std::string_view text, const Position& origin)
      : origin_(origin), variables_(origin), scanner_(text, origin, variables_) {}

  std::vector<ShellCommand> read() {
    for (scanner_.skip_blanks(); !scanner_.rest().empty(); scanner_.skip_blanks()) {
      if (!read_operator() && !read_assignment()) read_argument();
    }
    end_command();
    return std::move(commands_);
  }

 private:
  bool read_operator() {
    if (scanner_.take("<<<")) return skip_target();
    if (scanner_.take("<<")) {
      scanner_.take("-");
      scanner_.skip_blanks();
      here_documents_.push_back(shell::plain(scanner_.read_word(false)));
      return true;
    }
    if (scanner_.take("&>") || scanner_.take("2>") || scanner_.take("1>") || scanner_.at_any("<>"))
      return skip_target();
    if (!scanner_.at_any("\n;&|()")) return false;
    if (scanner_.take("&&") || scanner_.take("||")) {
      end_command();
      variables_.enter_branch();
      guarded_ = true;
    } else if (scanner_.take(";;")) {
      end_command();
      next_branch();
    } else if (scanner_.take("()")) {
      words_.clear();
      defines_function_ = true;
    } else {
      const bool ends_line = scanner_.at_any("\n");
      scanner_.advance();
      // A line may end in && and go on.
      if (!words_.empty() || !assigned_.empty()) end_command();
      if (ends_line) skip_here_documents();
    }
    return true;
  }

  bool skip_target() {
    while (scanner_.at_any("<>&")) scanner_.advance();
    scanner_.skip_blanks();
    scanner_.read_word(false);
    return true;
  }

  void skip_here_documents() {
    for (const std::string& end : std::exchange(here_documents_, {})) {
      for (bool found = false; !found && !scanner_.rest().empty(); scanner_.advance()) {
        found = trimmed(scanner_.rest().substr(0, scanner_.rest().find('\n'))) == end;
        scanner_.skip_line();
      }
    }
  }

  bool read_assignment() {
    const bool declares =
        !words_.empty() && is_one_of(words_[0].text, {"export", "local", "declare", "readonly"});
    const std::string name(scanner_.rest().substr(0, scanner_.name_length()));
    const bool appends = scanner_.rest().substr(name.size()).starts_with("+=");
    if (name.empty() || (!words_.empty() && !declares) || !scanner_.take(name + (appends ? "+=" : "=")))
      return false;
    Text value = scanner_.at_any("(") ? read_array(appends) : read_scalar();
    variables_.assign(name, std::move(value), appends);
    if (!declares) assigned_.push_back(name);
    return true;
  }

  Text read_scalar() {
    Text value = scanner_.read_word(false);
    for (Letter& letter : value) letter.value = letter.value == Letter::word_break ? ' ' : letter.value;
    return value;
  }

  Text read_array(bool appends) {
    const Position start = scanner_.position();
    scanner_.advance();
    Text items;
    for (scanner_.skip_blanks(); !scanner_.take(")"); scanner_.skip_blanks()) {
      if (scanner_.rest().empty()) throw BadInput(start, "the script ends before the ) that closes this");
      if (scanner_.at_any("\n;&|<>(")) {
        scanner_.advance();
        continue;
      }
      if (appends || !items.empty()) items.push_back({});
      const Text item = scanner_.read_word(true);
      items.insert(items.end(), item.begin(), item.end());
    }
    return items;
  }

  void read_argument() {
    // An assignment before a command is for that command's environment alone.
    for (const std::string& name : std::exchange(assigned_, {})) variables_.undo_assignment(name);
    Text text = scanner_.read_word(true);
    if (words_.empty() && read_keyword(shell::plain(text))) return;
    if (!words_.empty() && words_[0].text == "function") {
      words_.clear();
      defines_function_ = true;
      return;
    }
    // These run their argument as a command line of its own.
    if (!words_.empty() && (words_[0].text == "eval" || is_one_of(words_.back().text, {"-c", "-lc"}))) {
      std::erase_if(text, [](const Letter& letter) { return letter.value == '"' || letter.value == '\''; });
      for (Letter& letter : text) {
        letter.unresolved |= letter.value == '$';  // left for that shell to expand
        if (std::string_view(" \t\n\\;").find(letter.value) != std::string_view::npos)
          letter.value = Letter::word_break;
      }
    }
    add_words(text);
  }

  bool read_keyword(const std::string& word) {
    if (is_one_of(word, {"if", "while", "until", "for", "case", "select"})) {
      variables_.enter_branch();
      // `for NAME in ...` is left to stand as a command, for end_command.
      return word != "for";
    }
    if (word == "{") {
      variables_.enter_branch(!std::exchange(defines_function_, false) && !guarded_);
    } else if (word == "else" || word == "elif") {
      next_branch();
    } else if (is_one_of(word, {"fi", "done", "esac", "}"})) {
      variables_.leave_branch();
    } else {
      return is_one_of(word, {"then", "do", "!"});
    }
    return true;
  }

  void next_branch() {
    variables_.leave_branch();
    variables_.enter_branch();
  }

  void add_words(const Text& text) {
    bool starts_word = true;
    for (const Letter& letter : text) {
      if (std::exchange(starts_word, letter.value == Letter::word_break) && !starts_word) {
        words_.push_back({"", {origin_.source, letter.line, letter.column}});
      }
      if (starts_word) continue;
      Word& word = words_.back();
      word.text += letter.value;
      word.unresolved |= letter.unresolved;
      word.conditional |= letter.conditional;
      word.assumed |= letter.assumed;
    }
  }

  /// `for`, `read` and `unset` change variables with no assignment.
  void forget_variables() {
    if (words_.size() < 2 || !is_one_of(words_[0].text, {"for", "read", "unset"})) return;
    const std::size_t end = words_[0].text == "for" ? 2 : words_.size();
    for (std::size_t index = 1; index < end; ++index) {
      const Word& name = words_[index];
      Text value;
      for (const char letter : words_[0].text == "unset" ? "" : "$" + name.text) {
        value.push_back({letter, true, false, false, name.position.line, name.position.column});
      }
      variables_.assign(name.text, std::move(value), false);
    }
  }

  void end_command() {
    forget_variables();
    if (!words_.empty()) commands_.push_back(std::exchange(words_, {}));
    assigned_.clear();
    if (std::exchange(guarded_, false)) variables_.leave_branch();
  }

  Position origin_;
  shell::Variables variables_;
  shell::Scanner scanner_;
  std::vector<ShellCommand> commands_;
  ShellCommand words_;
  std::vector<std::string> assigned_;
  std::vector<std::string> here_documents_;
  bool guarded_ = false;
  bool defines_function_ = false;
};

}  // namespace

std::vector<ShellCommand> read_script(std::string_view text, const Position& origin) {
  return ScriptReader(text, origin).read();
}

}  // namespace profsim
