#pragma once

#include "document/node.hpp"
#include "document/values.hpp"
#include "scenario/scenario.hpp"

// A scenario's own kinds of value, to and from a document. Each reader throws BadInput.
namespace profsim {

template <class Choice>
Choice as(const Node& node) {
  return static_cast<Choice>(as_choice(node, spellings_of<Choice>));
}

template <class Choice>
Node name_node(Choice choice) {
  return Node::string(name(choice));
}

Span as_span(const Node& node);
Action as_action(const Node& node);
/// Python takes True for 1.
std::int64_t as_integer_or_flag(const Node& node);

Node schedule_node(const ScheduleSpec& spec);

/// Sets a key at the top, or one such as "loop.steps" in a section that is made if need be.
void set_path(Node& root, std::string_view path, Node value);

}  // namespace profsim
