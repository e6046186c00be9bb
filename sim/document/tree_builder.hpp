#pragma once

#include <optional>
#include <set>
#include <vector>

#include "document/node.hpp"

namespace profsim {

/// Builds a Node from a parser's events, and enforces the limits and the uniqueness of keys as it goes.
class TreeBuilder {
 public:
  /// Begins a list or a map.
  void open(Node collection);
  /// Ends the innermost list or map, and returns it, to be passed to `add`.
  Node close();
  /// Adds a value, or in a map alternately a key and its value.
  void add(Node value);
  /// Adds a copy of an earlier value, counting all of it against the limits.
  void add_copy(const Node& value, const Position& position);
  /// Counts a copy kept elsewhere against the limits.
  void charge(const Node& value, const Position& position, std::size_t depth = 0);

  Node take_root() { return std::move(root_); }

 private:
  struct Level {
    Node collection;
    std::optional<Node> key;
    std::set<std::string> keys;
    std::vector<Node> merged;
  };

  void count(const Node& value, const Position& position, std::size_t depth);
  static void add_entry(Level& level, Node value);

  std::vector<Level> levels_;
  Node root_;
  std::size_t value_count_ = 0;
  std::size_t byte_count_ = 0;
};

}  // namespace profsim
