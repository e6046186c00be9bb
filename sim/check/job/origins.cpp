#include "job/origins.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "document/overlay.hpp"
#include "hosts/registry.hpp"
#include "hosts/scenario_tree.hpp"

namespace profsim {
namespace {

/// The defaults that `scenario_tree` leaves out, but for those of keys that have no value until they are
/// given.
Node unwritten_defaults(const Scenario& scenario) {
  const RegisteredHost& host = host_of(scenario);
  Node defaults = Node::map();
  for (const Key& key : host.all_keys) {
    // A trainer with schedule keys makes the profiler's arguments itself.
    const bool is_argument =
        !host.keys.schedule &&
        std::ranges::count(words("profiler.policy", "profiler.schedule", "profiler.handler"), key.path) > 0;
    const bool is_own = std::ranges::count(host.keys.rows, key.path, &Key::path) > 0;
    Node value = key.default_value(host.blank);
    const bool has_value = !key.options.absent_means.empty() || value.is_scalar() || !value.items.empty();
    if ((is_argument || is_own) && has_value) set_path(defaults, key.path, std::move(value));
  }
  return defaults;
}

std::string source_of(const Node& document, const std::string& key, const Node& value) {
  const Node* given = document.find_path(key);
  Position position;
  if (given != nullptr) position = given->key_position.source ? given->key_position : given->position;
  if (position.source)
    return position.line == 0 ? position.file() : fmt::format("{}:{}", position.file(), position.line);
  if (value.text == "unknown") return "not given";
  return key == "host" ? "the file's content" : "default";
}

void list_origins(const Node& document, const Node& section, const std::string& prefix,
                  std::vector<Origin>& origins) {
  for (const Node& item : section.items) {
    const std::string key = prefix + item.key;
    if (item.is_map()) {
      list_origins(document, item, key + ".", origins);
    } else {
      origins.push_back({key, item, source_of(document, key, item)});
    }
  }
}

}  // namespace

std::vector<Origin> origins_of(const Job& job) {
  Node values = Node::map();
  values.set("host", Node());
  overlay(values, scenario_tree(job.scenario));
  Node all = values;
  overlay(all, unwritten_defaults(job.scenario));
  overlay(all, values);
  for (const std::string_view key : {"unknown", "refused", "name", "description", "source"}) all.erase(key);

  std::vector<Origin> origins;
  list_origins(job.document, all, "", origins);
  for (const Gap& gap : job.scenario.gaps) {
    if (gap.key.empty()) continue;
    std::erase_if(origins, [&gap](const Origin& origin) {
      return origin.key == gap.key || origin.key.starts_with(gap.key + ".");
    });
    origins.push_back({gap.key, Node::string("unknown"), "not given"});
  }
  return origins;
}

Node origins_tree(const Job& job) {
  return list_of(origins_of(job), [](const Origin& origin) {
    Node node = Node::map();
    node.set("key", Node::string(origin.key));
    node.set("value", origin.value);
    node.set("origin", Node::string(origin.source));
    return node;
  });
}

}  // namespace profsim
