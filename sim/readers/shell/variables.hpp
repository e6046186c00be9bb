#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "document/position.hpp"

namespace profsim::shell {

/// A character that remembers where it was written, through any number of variables.
struct Letter {
  static constexpr char word_break = '\0';

  char value = word_break;
  bool unresolved = false;
  bool conditional = false;
  bool assumed = false;
  int line = 0;
  int column = 0;
};

using Text = std::vector<Letter>;

std::string plain(const Text& text);

/// A script's variables, and the branch in which each assignment was made.
class Variables {
 public:
  explicit Variables(Position origin) : origin_(std::move(origin)) {}

  void assign(const std::string& name, Text value, bool appends);
  void undo_assignment(const std::string& name) { history_[name].pop_back(); }
  /// Empty if the script never sets it. What another branch may have put there is marked conditional.
  std::optional<Text> value_of(const std::string& name);

  /// `certain` is for a group that always runs.
  void enter_branch(bool certain = false);
  void leave_branch();

  /// Counts work against the limit on expansion.
  void charge(std::size_t letter_count);

 private:
  struct Assignment {
    Text value;
    bool appends = false;
    int branch = 0;
  };

  Position origin_;
  std::map<std::string, std::vector<Assignment>> history_;
  std::vector<int> open_branches_{0};
  int branch_count_ = 0;
  std::size_t letter_count_ = 0;
};

}  // namespace profsim::shell
