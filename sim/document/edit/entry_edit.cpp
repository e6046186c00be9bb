#include "document/edit/entry_edit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/edit/patch.hpp"
#include "document/edit/text_scan.hpp"
#include "document/spelling.hpp"
#include "document/values.hpp"

namespace profsim {
namespace {

std::string first_that_reads_as(const Node& wanted, const TextFormat& format, std::vector<std::string> texts,
                                const KeyPath& path) {
  for (std::string& text : texts) {
    try {
      if (same_value(format.parse(text, {}), wanted)) return std::move(text);
    } catch (const BadInput&) {
      // The fault is the proposal's, and not the user's.
    }
  }
  throw CannotEdit(
      fmt::format("{} cannot be changed where it is written without changing something else, such "
                  "as another user of its anchor",
                  in_quotes(joined(path, "."))));
}

/// Whether quotes decide its type.
bool looks_typed(const std::string& text) {
  return parse_boolean(Node::plain(text)) || text.find_first_not_of("0123456789+-._eE") == std::string::npos;
}

}  // namespace

KeyPath split_key(std::string_view dotted) { return split_at(dotted, '.'); }

KeyPath operator+(KeyPath path, const KeyPath& more) {
  path.insert(path.end(), more.begin(), more.end());
  return path;
}

const Node* find_entry(const Node& root, const KeyPath& path) {
  const Node* node = &root;
  for (const std::string& name : path) node = node != nullptr && node->is_map() ? node->find(name) : nullptr;
  return node;
}

void put_entry(Node& root, const KeyPath& path, const std::optional<Node>& value) {
  if (!value && find_entry(root, path) == nullptr) return;
  Node* map = &root;
  for (std::size_t depth = 0; depth + 1 < path.size(); ++depth) {
    Node* inner = map->find(path[depth]);
    map = inner != nullptr && inner->is_map() ? inner : &map->set(path[depth], Node::map());
  }
  value ? static_cast<void>(map->set(path.back(), *value)) : map->erase(path.back());
}

bool same_value(const Node& left, const Node& right) {
  if (left.kind != right.kind || left.tag != right.tag || left.items.size() != right.items.size())
    return false;
  if (left.is_scalar()) {
    if (parse_boolean(left)) return parse_boolean(left) == parse_boolean(right);
    return left.text == right.text && (left.quoted == right.quoted || !looks_typed(left.text));
  }
  for (std::size_t index = 0; index < left.items.size(); ++index) {
    const Node& item = left.items[index];
    const Node* other = item.key == right.items[index].key ? &right.items[index] : right.find(item.key);
    if (other == nullptr || !same_value(item, *other)) return false;
  }
  return true;
}

std::string with_entry(const TextFormat& format, const std::string& text, const KeyPath& path,
                       const std::optional<Node>& value) {
  const Node old = format.parse(text, {});
  Node wanted = old;
  put_entry(wanted, path, value);
  if (same_value(old, wanted)) return text;
  return first_that_reads_as(wanted, format, format.propose(text, old, wanted, path), path);
}

std::string with_key_renamed(const TextFormat& format, const std::string& text, const KeyPath& path,
                             const std::string& name) {
  Node wanted = format.parse(text, {});
  const Node entry = *find_entry(wanted, path);
  KeyPath new_path = path;
  new_path.back() = name;
  put_entry(wanted, path, std::nullopt);
  put_entry(wanted, new_path, entry);
  std::vector<std::string> texts;
  if (const std::size_t at = text.find(entry.key, offset_of(text, entry.key_position));
      at != std::string::npos)
    texts.push_back(spliced(text, at, at + entry.key.size(), name));
  return first_that_reads_as(wanted, format, std::move(texts), path);
}

}  // namespace profsim
