#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/position.hpp"

namespace profsim {

/// One argument of a command, after the script's own variables are expanded.
struct Word {
  std::string text;
  Position position;
  bool unresolved = false;   ///< part of it comes from outside the script, and stands as it was written
  bool conditional = false;  ///< it depends on a branch that the script may not take
  bool assumed = false;      ///< it is the default of a `${NAME:-default}`
};

using ShellCommand = std::vector<Word>;

/// The simple commands of a shell script, in order. Nothing is run, and the environment is not read.
/// Throws BadInput for an open quote or bracket, and past the limits.
std::vector<ShellCommand> read_script(std::string_view text, const Position& origin);

}  // namespace profsim
