#include "cli/command_reference.hpp"

#include <fmt/format.h>

#include <optional>

#include "cli/command.hpp"
#include "document/spelling.hpp"

namespace profsim {
namespace {

std::string flag_row(const FlagHelp& flag) {
  if (!flag.choices.empty())
    return fmt::format("| `{}` | {}. One of `{}`. |\n", flag.name, flag.help, joined(flag.choices, "`, `"));
  return fmt::format("| `{}{}` | {}. |\n", flag.name, flag.takes_value ? " " + flag.value_name : "",
                     flag.help);
}

}  // namespace

std::string command_reference() {
  std::string text;
  std::optional<Task> task;
  for (const Subcommand* command : Subcommand::all()) {
    if (command->task != task) text += fmt::format("{}## {}\n", task ? "\n" : "", heading_of(command->task));
    task = command->task;
    text += fmt::format("\n### `profsim {}`\n\n{}.\n", command->name, command->summary);
    std::string rows;
    for (const FlagHelp& flag : command->flags()) {
      if (flag.name != "--help") rows += flag_row(flag);
    }
    if (!rows.empty()) text += "\n| Flag | Meaning |\n|---|---|\n" + rows;
  }
  return text;
}

}  // namespace profsim
