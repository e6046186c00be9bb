#pragma once

#include <map>
#include <memory>

#include "readers/shell/syntax.hpp"

namespace profsim::shell {

/// Whether something holds: on every path, on none, or on only some that cannot be told apart.
enum class Truth : std::uint8_t { no, yes, unknown };

inline Truth truth_of(bool value) { return value ? Truth::yes : Truth::no; }
inline Truth negated(Truth truth) { return truth == Truth::unknown ? truth : truth_of(truth == Truth::no); }
inline Truth both(Truth left, Truth right) {
  if (left == Truth::no || right == Truth::no) return Truth::no;
  return left == right ? left : Truth::unknown;
}
inline Truth any(Truth left, Truth right) { return negated(both(negated(left), negated(right))); }

/// A scalar has one element, under the key "0", and a variable that was unset has none.
struct Variable {
  std::vector<std::string> keys;
  std::vector<Text> elements;
  bool is_exported = false;
  bool is_associative = false;
  bool is_integer = false;
  bool is_ragged = false;  ///< which elements it has differs by path
  bool is_read_only = false;

  static Variable holding(std::vector<Text> elements);
  [[nodiscard]] const Text* find(std::string_view key) const;
  void set(const std::string& key, Text value);
  /// The same, as something unseen may have left it.
  [[nodiscard]] Variable in_doubt() const;
};

/// All that one path through a script has come to. A variable that is not here comes from the environment.
struct State {
  std::map<std::string, std::shared_ptr<const Variable>, std::less<>> variables;
  std::map<std::string, std::shared_ptr<const Statement>> functions;  ///< null if it differs by path
  Truth status = Truth::yes;                                          ///< whether the last command succeeded
  bool is_alive = true;
  bool has_unseen_code = false;  ///< which may have set any variable

  [[nodiscard]] const Variable* find(std::string_view name) const;
  /// A copy of the variable to change, and then `put` back.
  [[nodiscard]] Variable copy_of(std::string_view name) const;
  void put(const std::string& name, Variable variable);
  void assign(const std::string& name, Text value);
  /// Makes this the state after either this path or the other.
  void merge(State other);
  void doubt_everything();
  /// How many variables are in doubt, which grows until a loop has shown all that it can change.
  [[nodiscard]] std::size_t doubt_count() const;
};

// What the shell keeps among the variables, under names that no script can use.
inline const std::string arguments_name = "@";
inline const std::string folder_name = "<folder>";
inline const std::string errexit_name = "<errexit>";  ///< "-" while `set -e` holds
inline const std::string output_name = "<output>";
inline const std::string file_prefix = "<file>";

}  // namespace profsim::shell
