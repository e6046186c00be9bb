#include "config/translate.hpp"

#include <algorithm>

#include "config/readers.hpp"
#include "document/overlay.hpp"
#include "document/values.hpp"
#include "stack/version.hpp"

namespace profsim {
namespace {

bool is_supplied(const Node& gap, const Node& later) {
  const Node* key = gap.find("key");
  if (key == nullptr) return false;
  return later.find_path(key->text) != nullptr ||
         (key->text == "resume_step" && later.find("resume_epoch") != nullptr);
}

}  // namespace

Dialect dialect_of(const std::vector<ParsedFile>& files, const ShellCommand& arguments, bool host_is_set) {
  // A config says more than the script that launches it, and Hydra's keys more than LightningCLI's.
  std::optional<Dialect> found;
  for (const bool scripts : {false, true}) {
    for (const ParsedFile& file : files) {
      if (found || file.tree.is_null() != scripts || file.dialect == Dialect::scenario) continue;
      found = file.dialect;
    }
  }
  if (found) return *found;
  if (host_is_set ||
      (!files.empty() && (files.front().dialect || files.front().tree.find("host") != nullptr)))
    return Dialect::scenario;
  if (const std::optional<Dialect> launched = dialect_of(arguments)) return *launched;
  const bool has_trainer = std::ranges::any_of(files, [](const ParsedFile& file) {
    return file.tree.find_path("trainer.profiler") != nullptr ||
           (file.tree.find("trainer") != nullptr && file.tree.find("profiler") == nullptr &&
            !has_scenario_keys(file.tree));
  });
  const bool has_host =
      std::ranges::any_of(files, [](const ParsedFile& file) { return file.dialect == Dialect::scenario; });
  return has_trainer && !has_host ? Dialect::lightning_cli : Dialect::scenario;
}

bool overlays_scenario(const ParsedFile& file) {
  return file.dialect == Dialect::scenario || (!file.dialect && has_scenario_keys(file.tree) &&
                                               file.tree.find_path("trainer.profiler") == nullptr);
}

Draft translate(Dialect dialect, const std::vector<ParsedFile>& files, const ShellCommand& arguments) {
  Draft draft;
  Node config = Node::map();
  ShellCommand command;
  for (const ParsedFile& file : files) {
    if (overlays_scenario(file)) continue;
    if (file.tree.is_null()) {
      const ShellCommand launch = launch_command(file.script, draft);
      if (launch.empty())
        draft.cannot_tell(
            "no command in the script is recognised as the job's launch; give that command after --",
            nullptr);
      command.insert(command.end(), launch.begin(), launch.end());
    } else if (dialect == Dialect::megatron) {
      throw BadInput(file.tree.position,
                     "Megatron-LM is set up by flags: give its launch script, or the flags after --");
    } else {
      dialect == Dialect::lightning_cli ? overlay_lightning_cli(config, file.tree)
                                        : overlay(config, file.tree);
      if (!config.position.source) config.position = file.tree.position;
    }
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  switch (dialect) {
    case Dialect::lightning_cli: read_lightning_cli(std::move(config), command, draft); break;
    case Dialect::hydra: read_hydra(std::move(config), command, draft); break;
    case Dialect::torchtitan: read_torchtitan_config(std::move(config), command, draft); break;
    case Dialect::torchtune: read_torchtune_config(std::move(config), command, draft); break;
    case Dialect::megatron: read_megatron_flags(command, draft); break;
    case Dialect::scenario: break;
  }
  if (const Word* hidden = dialect == Dialect::megatron ? nullptr : find_hidden_flags(command)) {
    draft.notes.push_back(in_quotes(hidden->text) +
                          " comes from outside the script, and is taken to change none of this");
  }
  note_assumed_values(command, draft);
  return draft;
}

void read_version_header(std::string_view text, const Position& origin, Draft& draft) {
  const std::string_view line = text.substr(0, text.find('\n'));
  if (!line.starts_with("# lightning.pytorch==") && !line.starts_with("# pytorch_lightning==")) return;
  const std::string_view version = trimmed(line.substr(line.find("==") + 2));
  const Node source{.position = {origin.source, origin.line + 1, 1}};
  if (Version::parse(version)) draft.set("stack.lightning", Node::string(version), &source);
}

void supply(Node& document, Node later) {
  if (Node* gaps = document.find("unknown"); gaps != nullptr && gaps->is_list()) {
    std::erase_if(gaps->items, [&later](const Node& gap) { return is_supplied(gap, later); });
  }
  overlay(document, std::move(later));
}

}  // namespace profsim
