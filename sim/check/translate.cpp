#include "check/translate.hpp"

#include <algorithm>

#include "document/overlay.hpp"
#include "document/values.hpp"
#include "hosts/scenario_tree.hpp"
#include "readers/command_line.hpp"

namespace profsim {
namespace {

bool is_supplied(const Node& gap, const Node& later) {
  const Node* key = gap.find("key");
  if (key == nullptr) return false;
  return later.find_path(key->text) != nullptr ||
         (key->text == "resume_step" && later.find("resume_epoch") != nullptr);
}

bool is_launch(const ShellCommand& command) { return dialect_of(command) != nullptr; }

bool is_scenario(const ParsedFile& file) { return file.dialect == &scenario_dialect(); }

}  // namespace

const Dialect& dialect_of(const std::vector<ParsedFile>& files, const ShellCommand& arguments,
                          bool host_is_set) {
  // A config says more than the script that launches it.
  for (const bool scripts : {false, true}) {
    for (const ParsedFile& file : files) {
      if (file.dialect != nullptr && file.tree.is_null() == scripts && !is_scenario(file))
        return *file.dialect;
    }
  }
  if (host_is_set || (!files.empty() && files.front().tree.find("host") != nullptr))
    return scenario_dialect();
  if (const Dialect* launched = dialect_of(arguments)) return *launched;
  if (std::ranges::any_of(files, is_scenario)) return scenario_dialect();
  for (const ParsedFile& file : files) {
    if (const Dialect* taker = dialect_of_fragment(file.tree)) return *taker;
  }
  return scenario_dialect();
}

bool overlays_scenario(const ParsedFile& file) {
  return is_scenario(file) || (file.dialect == nullptr && has_scenario_keys(file.tree) &&
                               dialect_of_fragment(file.tree) == nullptr);
}

Draft translate(const Dialect& dialect, const std::vector<ParsedFile>& files, const ShellCommand& arguments) {
  Draft draft;
  Config config;
  for (const ParsedFile& file : files) {
    config.first_lines.push_back(file.first_line);
    if (overlays_scenario(file)) continue;
    if (file.tree.is_null()) {
      const ShellCommand launch = launch_command(file.script, is_launch, draft);
      if (launch.empty()) {
        draft.cannot_tell(
            "no command in the script is recognised as the job's launch; give that command after --",
            nullptr);
      }
      config.command.insert(config.command.end(), launch.begin(), launch.end());
    } else {
      dialect.reader->overlay(config.tree, file.tree);
      if (!config.tree.position.source) config.tree.position = file.tree.position;
    }
  }
  config.command.insert(config.command.end(), arguments.begin(), arguments.end());
  const ShellCommand command = config.command;
  dialect.reader->read(std::move(config), draft);
  note_assumed_values(command, draft);
  return draft;
}

void supply(Node& document, Node later) {
  if (Node* gaps = document.find("unknown"); gaps != nullptr && gaps->is_list()) {
    std::erase_if(gaps->items, [&later](const Node& gap) { return is_supplied(gap, later); });
  }
  overlay(document, std::move(later));
}

}  // namespace profsim
