#pragma once

#include <filesystem>
#include <optional>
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

struct ShellScript {
  std::vector<ShellCommand> commands;  ///< the programs that it may run, in order
  bool takes_arguments = false;        ///< it reads its own, so they are no flags of the job's
  std::vector<std::string> notes;
};

/// Follows a bash script, and the files that it reads in. Nothing is run, and the environment is not read.
/// With no `arguments`, the script's own are not known. Throws BadInput for a syntax error, and past the
/// limits.
ShellScript read_script(std::string_view text, const Position& origin, const ShellCommand& arguments = {});

/// The regular file that a script names, from the script's own folder or else from this process's.
std::optional<std::filesystem::path> file_beside(const Position& script, const std::filesystem::path& name);

}  // namespace profsim
