#pragma once

#include <optional>

#include "config/dialect.hpp"
#include "config/draft.hpp"
#include "config/shell/script.hpp"

// The command that launches a job: from a script, from after `--`, or both.
namespace profsim {

/// The trainer that these words are meant for, if they show it.
std::optional<Dialect> dialect_of(const ShellCommand& command);

/// The command of the script that launches the job. Several that differ make the answer "cannot tell".
ShellCommand launch_command(const std::vector<ShellCommand>& script, Draft& draft);

/// The text as YAML would read it, or as it stands if it is not settled.
Node value_node(const Word& word, std::string_view text, std::string_view key);

/// A map from each `--flag` to what follows it: null, one value, or a list. The last use of a flag holds.
Node read_flags(const ShellCommand& command);

/// Applies overrides in the style of Hydra and torchtune: `a.b=v`, `+a.b=v`, `++a.b=v` and `~a.b`.
void apply_overrides(const ShellCommand& command, Node& config);

/// A word from outside the script that may stand for any number of flags.
const Word* find_hidden_flags(const ShellCommand& command);

/// Sets `ranks` where torchrun's flags give it.
void read_ranks(const Node& flags, Draft& draft);

/// Notes each value of the draft that is only a shell variable's default.
void note_assumed_values(const ShellCommand& command, Draft& draft);

}  // namespace profsim
