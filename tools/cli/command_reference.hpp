#pragma once

#include <string>

namespace profsim {

/// The tables of docs/reference/commands.md, which `profsim --markdown-help` prints.
std::string command_reference();

}  // namespace profsim
