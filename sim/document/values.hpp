#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "document/limits.hpp"
#include "document/node.hpp"
#include "document/spelling.hpp"

// Typed views of a Node. Each throws BadInput, at the node's position, for a value of another type.
namespace profsim {

/// As in Python, 1 and 1.0 differ.
using Number = std::variant<std::int64_t, double>;

inline double as_double(const Number& number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

[[noreturn]] void reject(const Node& node, std::string_view wanted);

std::optional<bool> parse_boolean(const Node& node);
/// Empty for text that is no number. Still throws for a number past the limit.
std::optional<Number> parse_number(const Node& node);

bool as_boolean(const Node& node);
Number as_number(const Node& node);
std::int64_t as_integer(const Node& node, std::int64_t least = -limits::number);
const std::string& as_text(const Node& node);
/// The index of the choice, in any letter case.
std::size_t as_choice(const Node& node, Words choices);
/// A list's items, named after the list in messages. One value stands for a list of it, and null for none.
std::vector<Node> as_items(const Node& node);

/// Requires a map, or null for an empty one, with none but the known keys.
void require_keys(const Node& node, Words known);
inline void require_keys(const Node& node, std::initializer_list<std::string_view> known) {
  require_keys(node, Words(known.begin(), known.size()));
}

/// The map's value for `key`, unless it is absent or null.
const Node* given(const Node& map, std::string_view key);
const Node& required(const Node& map, std::string_view key);

Node to_node(const Number& number);

}  // namespace profsim
