#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "readers/draft.hpp"
#include "readers/shell/script.hpp"
#include "scenario/required.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

class ConfigEditor;

/// How sure a reader is that a file or a command is its own. The surest wins, and then the first registered.
enum class Claim : std::uint8_t {
  none,
  last_resort,  ///< a fragment, which counts only if no file and no command shows another trainer
  weak,
  fair,
  strong,
  certain
};

/// A trainer's config and the command that launches it. Either may be empty.
struct Config {
  Node tree = Node::map();
  ShellCommand command;
  ShellCommand environment;  ///< NAME=value, for each variable that its script exports or its command sets
  std::vector<Word> first_lines;  ///< of its files, where a trainer may note its release
  std::vector<Node> documents;    ///< that `tree` was made of, for a trainer that composes them itself
  std::vector<ShellCommand> script_commands;  ///< all that its launch script runs, such as a server's clients
};

struct ConfigReader {
  Required<Claim (*)(const Node& map)> claim_document;  ///< YAML or JSON
  Required<Claim (*)(const Node& map)> claim_toml;
  Required<Claim (*)(const ShellCommand& command)> claim_command;
  /// Lays one more file over the config. Throws BadInput.
  Required<void (*)(Node& config, Node later)> overlay;
  /// Throws BadInput.
  Required<void (*)(Config config, Draft& draft)> read;
};

/// A kind of file that jobs are read from, and that fixes are written in.
struct Dialect {
  Required<std::string_view> name;
  Required<std::optional<ConfigReader>> reader;
  /// Whether such a file can be changed from the one job into the other.
  Required<bool (*)(const Scenario& before, const Scenario& after)> can_write;
  /// Makes that change in the job's files. Throws CannotEdit.
  Required<void (*)(const Scenario& before, const Scenario& after, ConfigEditor& editor)> write;
  /// Lines that give the stock profiler the job's schedule, for those who will not install the safe one. Null
  /// if `write` never offers that.
  Required<std::string (*)(const Scenario& job)> write_without_drop_in;
  Required<bool> holds_schedule;  ///< for the stock profiler
};

/// That of scenario files.
const Dialect& scenario_dialect();

}  // namespace profsim
