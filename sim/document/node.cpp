#include "document/node.hpp"

#include <algorithm>
#include <utility>

#include "document/numbers.hpp"

namespace profsim {

const Node* Node::find(std::string_view name) const {
  if (!is_map()) return nullptr;
  const auto found = std::ranges::find(items, name, &Node::key);
  return found == items.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view name) { return const_cast<Node*>(std::as_const(*this).find(name)); }

const Node* Node::find_path(std::string_view path) const {
  const std::size_t dot = path.find('.');
  const std::string_view head = path.substr(0, dot);
  const std::size_t index = is_list() ? parse_digits<std::size_t>(head).value_or(items.size()) : items.size();
  const Node* child = index < items.size() ? &items[index] : find(head);
  return child == nullptr || dot == std::string_view::npos ? child : child->find_path(path.substr(dot + 1));
}

Node& Node::set(std::string_view name, Node value) {
  value.key = name;
  if (Node* old = find(name)) return *old = std::move(value);
  return items.emplace_back(std::move(value));
}

void Node::erase(std::string_view name) {
  std::erase_if(items, [name](const Node& item) { return item.key == name; });
}

Position position_of(const Node& root, std::string_view path) {
  while (!path.empty()) {
    const Node* node = root.find_path(path);
    if (node != nullptr && node->key_position.source) return node->key_position;
    if (node != nullptr && node->position.source) return node->position;
    const std::size_t dot = path.rfind('.');
    path = path.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
  return root.position;
}

}  // namespace profsim
