#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "document/node.hpp"
#include "readers/shell/script.hpp"

// The command line of a program that uses Hydra.
namespace profsim::hydra {

/// `key=value`, `+key=value`, `++key=value` or `~key`, where the key may be `group@package`.
struct Override {
  enum class Kind : std::uint8_t { change, add, force, remove };

  Kind kind = Kind::change;
  std::string key;
  std::optional<std::string> package;
  Node value;  ///< tagged if the word does not settle it
  bool is_sweep = false;
  Word word;
};

struct Arguments {
  std::optional<Word> program;  ///< the Python file, as named or as `-m` implies
  std::optional<Word> config_name;
  std::optional<Word> config_path;
  std::optional<Word> config_dir;
  bool is_multirun = false;
  bool only_prints = false;  ///< as with `--cfg job`, so that no job runs
  std::vector<Word> overrides;
};

/// Leaves out a launcher's words, which come before the program.
Arguments split_arguments(const ShellCommand& command);

/// Throws Obstacle for a word that Hydra's grammar rejects.
Override parse_override(const Word& word);

}  // namespace profsim::hydra
