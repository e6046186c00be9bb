#include "hosts/changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/emit.hpp"
#include "document/overlay.hpp"
#include "document/parse.hpp"
#include "hosts/registry.hpp"
#include "hosts/scenario_tree.hpp"
#include "hosts/usual.hpp"

namespace profsim {
namespace {

void write_scenario(const Scenario& before, const Scenario& after, ConfigEditor& editor) {
  // Numbers under profiler.schedule would go over the host's own keys.
  const std::optional<Node> own_keys = keys_for_schedule(after);
  const std::optional<Entry> numbers = editor.origin_of("profiler.schedule");
  if (own_keys && numbers && before.profiler.schedule != after.profiler.schedule) {
    editor.erase(*numbers);
    for (const Node& item : own_keys->items)
      editor.put({.path = {std::string(host_name(after)), item.key}}, item);
  }
  for (const std::string& setting : settings_for(before, after)) {
    const std::string key = setting.substr(0, setting.find('='));
    Node value = parse_yaml(setting.substr(key.size() + 1), {});
    // A key that goes back to its default keeps its line.
    const RegisteredHost& host = host_of(after);
    const auto row = std::ranges::find(host.all_keys, key, &Key::path);
    if (value.is_null() && row != host.all_keys.end() && row->default_value(host.blank).is_scalar())
      value = row->default_value(host.blank);
    editor.put({key, split_key(key)}, value);
  }
}

}  // namespace

const Dialect& scenario_dialect() {
  static const Dialect dialect{.name = "scenario",
                               .reader = std::nullopt,
                               .can_write =
                                   [](const Scenario& before, const Scenario& after) {
                                     return !has_schedule_keys(after) ||
                                            usual::can_write_schedule_keys(before, after);
                                   },
                               .write = write_scenario,
                               .write_without_drop_in = nullptr,
                               .holds_schedule = true};
  return dialect;
}

std::vector<std::string> settings_for(const Scenario& before, const Scenario& after) {
  const Node old_tree = scenario_tree(before);
  Node new_tree = scenario_tree(after);
  const RegisteredHost& host = host_of(after);
  for (const Key& key : host.all_keys) {
    const bool goes_away = key.options.reset_by_name && old_tree.find_path(key.path) != nullptr &&
                           new_tree.find_path(key.path) == nullptr;
    // A schedule also goes away when it moves into the host's own keys.
    if (goes_away && key.field->is_default(after))
      set_path(new_tree, key.path, key.default_value(host.blank));
  }
  return settings_between(old_tree, new_tree);
}

std::string settings_as_yaml(const std::vector<std::string>& settings) {
  Node tree = Node::map();
  for (const std::string& setting : settings) overlay(tree, parse_setting(setting));
  return to_yaml(tree);
}

bool settles(std::string_view key, const Scenario& before, const Scenario& after) {
  const auto is_about_key = [key](const Gap& gap) { return gap.key.starts_with(key); };
  return std::ranges::any_of(before.gaps, is_about_key) && std::ranges::none_of(after.gaps, is_about_key);
}

bool turns_on(const Scenario& before, const Scenario& after) {
  return after.profiler.enabled && (!before.profiler.enabled || settles("profiler.enabled", before, after));
}

Node changes_in(std::string_view section, const Scenario& before, const Scenario& after) {
  const Node old_tree = scenario_tree(before);
  const Node new_tree = scenario_tree(after);
  const RegisteredHost& host = host_of(after);
  Node changes = Node::map();
  for (const Key& key : host.all_keys) {
    if (key.section() != section) continue;
    const Node* old = old_tree.find_path(key.path);
    const Node* value = new_tree.find_path(key.path);
    const Node standard = key.default_value(host.blank);
    if (to_flow(old != nullptr ? *old : standard) != to_flow(value != nullptr ? *value : standard) ||
        settles(key.path, before, after))
      changes.set(key.name(), value != nullptr ? *value : standard.is_scalar() ? standard : Node());
  }
  return changes;
}

}  // namespace profsim
