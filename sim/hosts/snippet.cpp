#include "hosts/snippet.hpp"

#include "document/emit.hpp"
#include "document/overlay.hpp"
#include "hosts/scenario_tree.hpp"
#include "hosts/terms.hpp"
#include "hosts/usual.hpp"

namespace profsim {

const Dialect& scenario_dialect() {
  static const Dialect dialect{.name = "scenario",
                               .reader = std::nullopt,
                               .can_write =
                                   [](const Scenario& before, const Scenario& after) {
                                     return !has_schedule_keys(after) ||
                                            usual::can_write_schedule_keys(before, after);
                                   },
                               .write = none_in_any_job,
                               .write_without_drop_in = nullptr,
                               .holds_schedule = true};
  return dialect;
}

std::string schedule_snippet(const Dialect& dialect, const Scenario& before, const Scenario& after) {
  if (&dialect != &scenario_dialect()) {
    // With no schedule to compare with, every one of its keys is written.
    Scenario unscheduled = before;
    unscheduled.profiler.schedule = {};
    return dialect.write(unscheduled, after);
  }
  Node tree = Node::map();
  Node profiler = changes_in("profiler", before, after);
  if (std::optional<Node> keys = keys_for_schedule(after)) {
    tree.set(host_name(after), std::move(*keys));
  } else if (!places_own_window(after)) {
    profiler.set("schedule", schedule_node(after.profiler.schedule));
  }
  if (places_own_window(after)) {
    Node own = Node::map();
    own.set(host_name(after), changes_in(host_name(after), before, after));
    overlay(tree, std::move(own));
  }
  if (after.profiler.enabled != before.profiler.enabled) profiler.set("enabled", Node::boolean(true));
  if (!profiler.items.empty()) tree.set("profiler", std::move(profiler));
  return to_yaml(tree);
}

Node changes_in(std::string_view section, const Scenario& before, const Scenario& after) {
  const Node old_tree = scenario_tree(before);
  const Node new_tree = scenario_tree(after);
  Node changes = Node::map();
  const Node* values = new_tree.find(section);
  for (const Node& item : values != nullptr ? values->items : std::vector<Node>{}) {
    const Node* old = child(old_tree.find(section), item.key);
    if (old == nullptr || to_flow(*old) != to_flow(item)) changes.push_back(item);
  }
  return changes;
}

}  // namespace profsim
