#include "scenario/values.hpp"

namespace profsim {

Span as_span(const Node& node) {
  const std::optional<Span> span = Span::parse(node.text);
  if (!span) reject(node, "batches such as train:3 or val:2-4");
  return *span;
}

Action as_action(const Node& node) {
  static const std::array names{name(Action::none), name(Action::warmup), name(Action::record),
                                name(Action::record_and_save), name(Action::device_stopped)};
  return static_cast<Action>(as_choice(node, names));
}

std::int64_t as_integer_or_flag(const Node& node) {
  const std::optional<bool> flag = parse_boolean(node);
  return flag ? static_cast<std::int64_t>(*flag) : as_integer(node);
}

void set_path(Node& root, std::string_view path, Node value) {
  const std::size_t dot = path.find('.');
  Node* map = dot == std::string_view::npos ? &root : root.find(path.substr(0, dot));
  if (map == nullptr) map = &root.set(path.substr(0, dot), Node::map());
  map->set(path.substr(dot + 1), std::move(value));
}

}  // namespace profsim
