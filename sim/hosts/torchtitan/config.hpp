#pragma once

#include "hosts/torchtitan/torchtitan.hpp"

// What torchtitan's parser makes of a TOML file and flags, and what it rejects.
namespace profsim::hosts::torchtitan {

/// Flags are `--section.key value`. A switch stands alone, and is turned off by `--section.no-key`.
void apply_flags(const ShellCommand& command, Node& config, Draft& draft);

/// Holds every key against the releases that take it, and sets the release where the keys show it.
void check_keys(const Node& config, bool has_file, Draft& draft);

/// Whether at least half of the keys are torchtitan's.
bool has_own_keys(const Node& config);
bool is_own_flag(std::string_view flag);

}  // namespace profsim::hosts::torchtitan
