#include "job/other_trainer.hpp"

#include <algorithm>

#include "hosts/registry.hpp"
#include "hosts/scenario_tree.hpp"
#include "readers/mentions.hpp"

namespace profsim {
namespace {

/// A scenario with a slip in it still gets the message that names the slip.
bool is_meant_as_scenario(const Node& tree) {
  const Node* host = tree.find("host");
  if (host == nullptr && has_scenario_keys_alone(tree)) return true;
  if (host != nullptr && 2 * count_scenario_sections(tree) > tree.items.size()) return true;
  return std::ranges::any_of(tree.items, [](const Node& item) {
    return item.is_scalar() && nearest_word(item.key, words("host")) && nearest_word(item.text, host_names());
  });
}

}  // namespace

std::optional<Draft> read_other_trainer(const std::vector<ParsedFile>& files, const ShellCommand& arguments,
                                        bool host_is_named) {
  const auto is_scenario_file = [](const ParsedFile& file) { return file.dialect == &scenario_dialect(); };
  if (!files.empty() && std::ranges::all_of(files, is_scenario_file)) return std::nullopt;
  Mentions seen = mentions_in(arguments);
  bool has_script = false;
  for (const ParsedFile& file : files) {
    has_script |= file.tree.is_null();
    seen = std::move(seen) + mentions_in(file.tree);
    for (const ShellCommand& command : file.script.commands) seen = std::move(seen) + mentions_in(command);
    seen = std::move(seen) + mentions_in(file.script.exports);
  }
  const auto is_scenario = [](const ParsedFile& file) { return is_meant_as_scenario(file.tree); };
  const auto has_host = [&](const ParsedFile& file) {
    return file.tree.find("host") != nullptr && is_scenario(file);
  };
  const bool is_other =
      files.empty() ? !seen.empty()
                    : std::ranges::none_of(files, has_host) && !std::ranges::all_of(files, is_scenario);
  if (!has_script && (host_is_named || !is_other)) return std::nullopt;
  Draft draft;
  give_up_on_trainer(
      has_script ? "no command that this script runs is seen to launch a trainer that profsim models"
      : files.empty()
          ? "these flags do not show a trainer that profsim models"
          : "this is neither a scenario, which has a 'host', nor the config of a trainer that profsim models",
      seen, draft);
  return draft;
}

}  // namespace profsim
