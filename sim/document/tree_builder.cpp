#include "document/tree_builder.hpp"

#include <fmt/format.h>

#include <utility>

#include "document/limits.hpp"
#include "document/spelling.hpp"

namespace profsim {

void TreeBuilder::open(Node collection) {
  count(collection, collection.position, levels_.size() + 1);
  levels_.push_back({std::move(collection)});
}

Node TreeBuilder::close() {
  Level level = std::move(levels_.back());
  levels_.pop_back();
  for (Node& source : level.merged) {
    if (!source.is_map()) throw BadInput(source.position, "a merge key (<<) takes a map, or a list of maps");
    for (Node& item : source.items) {
      if (level.keys.insert(item.key).second) level.collection.push_back(std::move(item));
    }
  }
  return std::move(level.collection);
}

void TreeBuilder::add(Node value) {
  if (value.is_scalar() || value.is_null()) count(value, value.position, 0);
  if (levels_.empty()) {
    root_ = std::move(value);
  } else if (Level& level = levels_.back(); level.collection.is_list()) {
    level.collection.push_back(std::move(value));
  } else if (level.key) {
    add_entry(level, std::move(value));
  } else if (value.is_list() || value.is_map()) {
    throw BadInput(value.position, "a key must be a plain word, not a list or a map");
  } else {
    level.key = std::move(value);
  }
}

void TreeBuilder::add_copy(const Node& value, const Position& position) {
  charge(value, position, levels_.size());
  add(value);
}

void TreeBuilder::charge(const Node& value, const Position& position, std::size_t depth) {
  count(value, position, depth);
  for (const Node& item : value.items) charge(item, position, depth + 1);
}

void TreeBuilder::count(const Node& value, const Position& position, std::size_t depth) {
  if (depth > limits::nesting_depth) {
    throw BadInput(position, fmt::format("nested deeper than the limit of {} levels", limits::nesting_depth));
  }
  byte_count_ += value.text.size() + value.key.size() + value.tag.size();
  if (++value_count_ > limits::value_count || byte_count_ > limits::expanded_bytes) {
    throw BadInput(position, fmt::format("past the limit of {} values or {} MiB, once aliases are expanded",
                                         limits::value_count, limits::expanded_bytes >> 20));
  }
}

void TreeBuilder::add_entry(Level& level, Node value) {
  const Node key = *std::exchange(level.key, std::nullopt);
  if (key.text == "<<" && !key.quoted) {
    if (!value.is_list()) return level.merged.push_back(std::move(value));
    for (Node& source : value.items) level.merged.push_back(std::move(source));
    return;
  }
  value.key = key.is_null() ? "null" : key.text;
  value.key_position = key.position;
  if (value.is_null()) value.position = key.position;
  if (!level.keys.insert(value.key).second) {
    throw BadInput(key.position, fmt::format("duplicate key {}, first given on line {}", in_quotes(value.key),
                                             level.collection.find(value.key)->key_position.line));
  }
  level.collection.push_back(std::move(value));
}

}  // namespace profsim
