#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "readers/hydra/arguments.hpp"

// Which config Hydra starts from.
namespace profsim::hydra {

struct Primary {
  std::filesystem::path folder;
  std::string name;  ///< within the folder

  [[nodiscard]] std::filesystem::path file() const;
};

/// Whether the command has Hydra's own flags, or runs a program that lies there and has `@hydra.main`.
bool runs_hydra(const ShellCommand& command);

/// The file of the command's program, if it is there. Scripts are often kept a folder or two below it.
std::optional<std::filesystem::path> program_file(const ShellCommand& command);
/// Empty if it cannot be read.
std::string program_text(const ShellCommand& command);

/// The config that the flags name, or else the program's `@hydra.main`. Throws Obstacle if there is none.
Primary launched_primary(const ShellCommand& command);

/// A config in a group's folder, as a choice of a primary config above it.
struct Membership {
  Primary primary;
  std::string key;  ///< as an override names the group
  std::string option;
};

/// One for each config, in the nearest folder above `file` that has any, whose defaults list the file's
/// group.
std::vector<Membership> memberships_of(const std::filesystem::path& file);

}  // namespace profsim::hydra
