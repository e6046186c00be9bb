#pragma once

#include <optional>

#include "config/dialect.hpp"
#include "config/shell/script.hpp"
#include "document/node.hpp"

namespace profsim {

/// One file, parsed as what its content shows it to be.
struct ParsedFile {
  std::optional<Dialect> dialect;  ///< empty for a fragment that could belong to several
  Node tree;                       ///< null for a script
  std::vector<ShellCommand> script;
};

/// Throws BadInput, in the words of the format that the text most resembles.
ParsedFile parse_file(std::string_view text, const Position& origin, std::optional<Dialect> forced);

/// Whether a fragment holds keys that only a scenario has.
bool has_scenario_keys(const Node& tree);

}  // namespace profsim
