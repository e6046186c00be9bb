#pragma once

#include <optional>
#include <string>
#include <vector>

#include "document/node.hpp"

// Changes one entry of a document's text. A format proposes texts, and the first that its parser reads as the
// old tree with just that change is taken.
namespace profsim {

using KeyPath = std::vector<std::string>;

KeyPath split_key(std::string_view dotted);
KeyPath operator+(KeyPath path, const KeyPath& more);
const Node* find_entry(const Node& root, const KeyPath& path);
/// Makes maps on the way. With no value, takes the entry out.
void put_entry(Node& root, const KeyPath& path, const std::optional<Node>& value);
/// Whether a program would get the same from both, whatever the order of their keys.
bool same_value(const Node& left, const Node& right);

struct TextFormat {
  Node (*parse)(std::string_view text, const Position& origin);
  /// Texts that may read as `wanted`, which differs from `old` only at `path`. The least changed come first.
  std::vector<std::string> (*propose)(const std::string& text, const Node& old, const Node& wanted,
                                      const KeyPath& path);
};

/// YAML, and so JSON, which stays JSON.
const TextFormat& yaml_format();

// These throw CannotEdit.
std::string with_entry(const TextFormat& format, const std::string& text, const KeyPath& path,
                       const std::optional<Node>& value);
std::string with_key_renamed(const TextFormat& format, const std::string& text, const KeyPath& path,
                             const std::string& name);

}  // namespace profsim
