#pragma once

#include "config/command_line.hpp"

// Each reader fills a draft from a trainer's config and the command that launches it. Either may be empty.
namespace profsim {

void read_lightning_cli(Node config, const ShellCommand& command, Draft& draft);
void read_hydra(Node config, const ShellCommand& command, Draft& draft);
void read_torchtitan_config(Node config, const ShellCommand& command, Draft& draft);
void read_torchtune_config(Node config, const ShellCommand& command, Draft& draft);
void read_megatron_flags(const ShellCommand& command, Draft& draft);

/// Overlays as jsonargparse does: keys may be dotted, and a new class drops the old one's `init_args`.
void overlay_lightning_cli(Node& base, Node later);

}  // namespace profsim
