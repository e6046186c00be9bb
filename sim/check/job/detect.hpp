#pragma once

#include "document/node.hpp"
#include "hosts/dialect.hpp"
#include "readers/shell/script.hpp"

namespace profsim {

/// One file, parsed as what its content shows it to be.
struct ParsedFile {
  const Dialect* dialect = nullptr;  ///< null for a fragment that could belong to several
  Node tree;                         ///< null for a script
  ShellScript script;
  Word first_line;
};

/// Throws BadInput, in the words of the format that the text most resembles.
ParsedFile parse_file(std::string_view text, const Position& origin, const Dialect* forced,
                      const ShellCommand& arguments = {});

/// The dialect of the trainer that these words are meant for, or null if they do not show it.
const Dialect* dialect_of(const ShellCommand& command);

/// The dialect that takes such a fragment if nothing shows another, or null.
const Dialect* dialect_of_fragment(const Node& tree);

}  // namespace profsim
