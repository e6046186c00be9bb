#include "check/translate.hpp"

#include <algorithm>

#include "document/overlay.hpp"
#include "document/text_file.hpp"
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

bool passes_on(const ShellCommand& launch, const ShellCommand& arguments) {
  return !arguments.empty() && std::ranges::any_of(launch, [&](const Word& word) {
    return word.position.source == arguments.back().position.source;
  });
}

/// The file that the word at `index` names as a config, as in `--config a.yaml` or
/// `--job.config_file=a.toml`.
std::optional<std::string> named_config(const ShellCommand& command, std::size_t index) {
  const std::string& text = command[index].text;
  const std::size_t equals = text.starts_with("--") ? text.find('=') : std::string::npos;
  const std::string flag = equals != std::string::npos ? text.substr(0, equals) : command[index - 1].text;
  const bool names_config = flag == "-c" || flag.ends_with("-config") || flag.ends_with("config_file") ||
                            flag.ends_with("config-file");
  const bool is_file = text.ends_with(".yaml") || text.ends_with(".yml") || text.ends_with(".toml");
  if (!names_config || !is_file || flag.find("deepspeed") != std::string::npos) return std::nullopt;
  return text.substr(equals + 1);
}

/// Reads the configs that a launch script names, if every one of them lies beside it.
void read_named_configs(const Dialect& dialect, Config& config, Draft& draft) {
  const ShellCommand& command = config.command;
  // A launcher's own config comes before the program that it launches.
  const auto program =
      std::ranges::find_if(command, [](const Word& word) { return word.text.ends_with(".py"); });
  Node tree = Node::map();
  bool follows_override = false;
  for (auto index = static_cast<std::size_t>(program == command.end() ? 0 : program - command.begin()) + 1;
       index < command.size(); ++index) {
    const Word& word = command[index];
    const std::optional<std::string> name = named_config(command, index);
    follows_override |= word.text.starts_with("--trainer");
    if (!name) continue;
    const auto path = word.unresolved || word.conditional ? std::nullopt : file_named_in(command, *name);
    if (!path) return;
    const Node source{.position = word.position};
    if (is_rewritten(command, *path))
      draft.cannot_tell("the script may change this config before the job reads it; give it as changed",
                        &source);
    if (follows_override)
      draft.cannot_tell("a config comes after flags that it may override; give the configs first", &source);
    const Position origin = Position::in(path->string());
    const std::string text = read_text(*path).text;
    ParsedFile file = parse_file(text, origin, &dialect);
    if (!file.tree.is_map()) return;
    config.first_lines.push_back({text.substr(0, text.find('\n')), {origin.source, 1, 1}});
    config.documents.push_back(file.tree);
    draft.files.push_back(path->string());
    if (!tree.position.source) tree.position = file.tree.position;
    dialect.reader->overlay(tree, std::move(file.tree));
  }
  if (!tree.items.empty()) config.tree = std::move(tree);
}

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
  bool adds_arguments = true;
  for (const ParsedFile& file : files) {
    config.first_lines.push_back(file.first_line);
    if (overlays_scenario(file)) continue;
    if (file.tree.is_null()) {
      const ShellCommand launch = launch_command(file.script.commands, is_launch, draft);
      draft.notes.insert(draft.notes.end(), file.script.notes.begin(), file.script.notes.end());
      draft.files.insert(draft.files.end(), file.script.files.begin(), file.script.files.end());
      // Flags that the script neither reads nor passes on are added, as "$@" would add them.
      adds_arguments &= launch.empty() || (!file.script.takes_arguments && !passes_on(launch, arguments));
      if (launch.empty()) {
        draft.cannot_tell(
            "no command in the script is recognised as the job's launch; give that command after --",
            nullptr);
      }
      config.command.insert(config.command.end(), launch.begin(), launch.end());
    } else {
      dialect.reader->overlay(config.tree, file.tree);
      config.documents.push_back(file.tree);
      if (!config.tree.position.source) config.tree.position = file.tree.position;
    }
  }
  if (adds_arguments) config.command.insert(config.command.end(), arguments.begin(), arguments.end());
  if (config.tree.items.empty() && !files.empty()) read_named_configs(dialect, config, draft);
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
