#include "hosts/seen_options.hpp"

#include <fmt/format.h>

#include "document/values.hpp"
#include "hosts/registry.hpp"

namespace profsim {
namespace {

void tag_unsettled(Node& node) {
  const Node* code = node.is_map() ? node.find("_unsettled_") : nullptr;
  if (code == nullptr) {
    for (Node& item : node.items) tag_unsettled(item);
    return;
  }
  node.tag = node.find("_conditional_") != nullptr ? conditional_tag : unresolved_tag;
  node.text = code->text;
  node.kind = Node::Kind::scalar;
  node.items.clear();
}

void label_all(Node& node, const Position& label) {
  node.position = node.key_position = label;
  for (Node& item : node.items) label_all(item, label);
}

/// Only the reader knows where an option stands, so its name serves as its place.
void label_options(Node& options) {
  for (Node& option : options.items) {
    label_all(option, Position::in(option.key));
    for (std::size_t index = 0; option.is_list() && index < option.items.size(); ++index)
      label_all(option.items[index], Position::in(fmt::format("{}.{}", option.key, index)));
  }
}

void list_labels(const Node& section, const std::string& prefix, Node& labels) {
  for (std::size_t index = 0; index < section.items.size(); ++index) {
    const Node& item = section.items[index];
    const std::string path = prefix + (section.is_list() ? std::to_string(index) : item.key);
    if (item.position.source) labels.set(path, Node::string(item.position.file()));
    list_labels(item, path + ".", labels);
  }
}

}  // namespace

void read_seen_options(Draft& draft) {
  const Node* found = draft.tree.is_map() ? given(draft.tree, "seen") : nullptr;
  if (found == nullptr) return;
  const Node seen = *found;
  draft.tree.erase("seen");
  require_keys(seen, words("by", "options"));
  const RegisteredHost& host = all_hosts()[as_choice(required(draft.tree, "host"), host_names())];
  if (host.read_options == nullptr)
    throw BadInput(seen.position, fmt::format("the {} host takes no 'seen'", host.name()));
  Node options = required(seen, "options");
  if (!options.is_map()) reject(options, "a map of the trainer's options");
  tag_unsettled(options);
  draft.witness = as<Witness>(required(seen, "by"));
  host.read_options(options, draft);
}

Node answer_about_options(const Node& question) {
  Draft draft{.tree = question};
  if (const Node* stack = question.find("stack")) draft.settings.set("stack", *stack);
  draft.tree.erase("stack");
  label_options(make_path(draft.tree, "seen.options"));
  try {
    read_seen_options(draft);
  } catch (const BadInput& error) {
    draft.cannot_tell("the trainer is given a value that is not modelled: " + error.cause, nullptr);
  }
  draft.tree.erase("host");
  Node answer = Node::map();
  list_labels(draft.tree, "", answer.set("from", Node::map()));
  answer.set("scenario", std::move(draft.tree));
  answer.set("notes", list_of(draft.notes, Node::string));
  return answer;
}

}  // namespace profsim
