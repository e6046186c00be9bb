#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "document/position.hpp"

namespace profsim {

/// A YAML or JSON value that remembers where it was written. Scalars keep their text, so 2.10 is not 2.1.
struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text;
  bool quoted = false;  ///< a string, whatever it looks like
  std::string tag;      ///< such as "!include"; empty if there was none
  std::vector<Node> items;
  Position position;
  std::string key;  ///< in the map that holds this node
  Position key_position;

  static Node string(std::string_view text) { return {Kind::scalar, std::string(text), true}; }
  static Node plain(std::string_view text) { return {Kind::scalar, std::string(text)}; }
  static Node number(std::int64_t value) { return plain(std::to_string(value)); }
  static Node boolean(bool value) { return plain(value ? "true" : "false"); }
  static Node list() { return {Kind::list}; }
  static Node map() { return {Kind::map}; }

  [[nodiscard]] bool is_null() const { return kind == Kind::null; }
  [[nodiscard]] bool is_scalar() const { return kind == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }

  /// The map's value for `name`, or null.
  [[nodiscard]] const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  /// The value at a dotted path such as "profiler.schedule.wait" or "script.3", or null.
  [[nodiscard]] const Node* find_path(std::string_view path) const;

  /// Adds or replaces a map's value, and returns it.
  Node& set(std::string_view name, Node value);
  void erase(std::string_view name);
  void push_back(Node value) { items.push_back(std::move(value)); }
};

/// A list of `convert(value)` for each value.
template <class Values, class Convert>
Node list_of(const Values& values, Convert convert) {
  Node list = Node::list();
  for (const auto& value : values) list.push_back(convert(value));
  return list;
}

/// Where the value at `path` was written, or failing that the nearest section that holds it.
Position position_of(const Node& root, std::string_view path);

}  // namespace profsim
