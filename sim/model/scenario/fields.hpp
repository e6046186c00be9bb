#pragma once

#include <optional>
#include <type_traits>

#include "document/values.hpp"

// One key of a scenario's document, read or written.
namespace profsim {

inline std::int64_t as_any_integer(const Node& node) { return as_integer(node); }
inline std::int64_t as_count(const Node& node) { return as_integer(node, 0); }
inline std::int64_t as_positive(const Node& node) { return as_integer(node, 1); }

/// Leaves `target` at its default if the key is absent or null.
template <class Target, class Read>
void read_key(const Node& map, std::string_view key, Target& target, Read read) {
  if (const Node* node = given(map, key)) target = read(*node);
}

/// Sets the key unless the value is the default.
template <class Value, class Convert>
void put(Node& map, std::string_view key, const Value& value, const std::type_identity_t<Value>& standard,
         Convert convert) {
  if (value != standard) map.set(key, convert(value));
}

template <class Value, class Convert>
void put(Node& map, std::string_view key, const std::optional<Value>& value, Convert convert) {
  if (value) map.set(key, convert(*value));
}

inline void put_section(Node& map, std::string_view key, Node section) {
  if (!section.items.empty()) map.set(key, std::move(section));
}

}  // namespace profsim
