#pragma once

#include "document/node.hpp"
#include "document/values.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

/// Throws BadInput for an unknown key or a wrong type. The `expect` block is left to its own reader.
Scenario read_scenario(const Node& root);

/// The document that `read_scenario` turns back into this scenario, with defaults left out.
Node scenario_tree(const Scenario& scenario);

/// What a script's `use` calls each of its profiler objects.
std::vector<std::string> object_names(const Scenario& scenario);

Node schedule_node(const ScheduleSpec& spec);

Span as_span(const Node& node);
Action as_action(const Node& node);

template <class Choice>
Choice as(const Node& node) {
  return static_cast<Choice>(as_choice(node, spellings_of<Choice>));
}

template <class Choice>
Node name_node(Choice choice) {
  return Node::string(name(choice));
}

}  // namespace profsim
