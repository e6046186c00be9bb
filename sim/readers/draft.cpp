#include "readers/draft.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/quoting.hpp"
#include "document/values.hpp"

namespace profsim {
namespace {

void place_like(Node& node, const Node* source) {
  if (source == nullptr) return;
  node.position = source->position;
  node.key_position = source->key_position.source ? source->key_position : source->position;
}

/// Every reader that is modelled here takes "3" for 3 where it wants a number.
Node unquoted(Node node) {
  node.quoted = false;
  return node;
}

}  // namespace

const Node* child(const Node* map, std::string_view key) {
  return map != nullptr ? given(*map, key) : nullptr;
}

bool has_any(const Node& tree, std::initializer_list<std::string_view> paths) {
  return std::ranges::any_of(paths,
                             [&tree](std::string_view path) { return tree.find_path(path) != nullptr; });
}

bool holds_key(const Node& tree, std::string_view key) {
  return std::ranges::any_of(tree.items,
                             [key](const Node& item) { return item.key == key || holds_key(item, key); });
}

Node& make_path(Node& root, std::string_view path) {
  if (static_cast<std::size_t>(std::ranges::count(path, '.')) >= limits::nesting_depth) {
    throw BadInput(root.position, fmt::format("the key {} has too many parts", in_quotes(path)));
  }
  Node* node = &root;
  for (std::size_t dot = 0; dot != std::string_view::npos; path.remove_prefix(dot + 1)) {
    dot = path.find('.');
    if (!node->is_map())
      *node = {.kind = Node::Kind::map,
               .position = node->position,
               .key = node->key,
               .key_position = node->key_position};
    Node* next = node->find(path.substr(0, dot));
    node = next != nullptr ? next : &node->set(path.substr(0, dot), Node());
  }
  return *node;
}

void Draft::set(std::string_view key, Node value, const Node* source) {
  Node& target = make_path(tree, key);
  value.key = target.key;
  target = std::move(value);
  place_like(target, source);
}

void Draft::section(std::string_view key, const Node* source) {
  Node& target = make_path(tree, key);
  target.kind = Node::Kind::map;
  place_like(target, source);
}

void Draft::copy_number(std::string_view key, const Node* source) {
  if (source == nullptr) return;
  if (!is_settled(*source)) return lacks_value(key, *source);
  set(key, unquoted(*source), source);
}

void Draft::copy_text(std::string_view key, const Node* source) {
  if (source != nullptr && source->is_scalar()) set(key, Node::string(source->text), source);
}

std::optional<bool> Draft::read_switch(std::string_view key, const Node* source) {
  if (source == nullptr) return std::nullopt;
  if (!is_settled(*source)) {
    lacks_value(key, *source);
    return std::nullopt;
  }
  if (source->text == "0" || source->text == "1") return source->text == "1";
  return as_boolean(unquoted(*source));
}

void Draft::lacks(std::string_view key, const std::string& what, const Node* source) {
  Node gap = Node::map();
  if (!key.empty()) gap.set("key", Node::string(key));
  gap.set("reason", Node::string(what));
  place_like(gap, source);
  Node& gaps = make_path(tree, "unknown");
  gaps.kind = Node::Kind::list;
  gaps.push_back(std::move(gap));
}

void Draft::lacks_value(std::string_view key, const Node& source) {
  std::string why = "which has the tag " + in_quotes(source.tag);
  if (source.tag == conditional_tag) why = "which the script sets on only some of its paths";
  if (source.tag == unresolved_tag) {
    const bool runs_command =
        source.text.find("$(") != std::string::npos || source.text.find('`') != std::string::npos;
    why = "which is " + in_quotes(runs_command ? shown_word(source.text) : source.text);
  }
  lacks(key, fmt::format("{}, {}", in_quotes(source.key), why), &source);
}

void Draft::cannot_tell(const std::string& reason, const Node* source) { lacks("", reason, source); }

bool Draft::may_profile() const {
  const Node* enabled = settings.find_path("profiler.enabled");
  if (enabled == nullptr || parse_boolean(*enabled) != true) enabled = tree.find_path("profiler.enabled");
  const Node* gaps = tree.find("unknown");
  const auto asks = [](const Node& gap) {
    return gap.find("key") != nullptr && gap.find("key")->text == "profiler.enabled";
  };
  return enabled == nullptr || parse_boolean(*enabled) != false ||
         (gaps != nullptr && std::ranges::any_of(gaps->items, asks));
}

std::optional<Version> Draft::pinned_release(std::string_view package) const {
  const Node* release = child(settings.find("stack"), package);
  if (release == nullptr) release = child(tree.find("stack"), package);
  return release != nullptr ? Version::parse(release->text) : std::nullopt;
}

void Draft::refuse(JobError error, const std::string& cause, const Node& source, Mend cure) {
  if (tree.find("refused") != nullptr) return;
  mend = std::move(cure);
  section("refused", &source);
  set("refused.error", Node::string(name(error)), &source);
  set("refused.cause", Node::string(cause), &source);
}

}  // namespace profsim
