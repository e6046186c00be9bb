#include "readers/edit/toml_edit.hpp"

#include <algorithm>

#include "document/edit/text_scan.hpp"
#include "document/emit.hpp"
#include "document/spelling.hpp"
#include "readers/toml/parse_toml.hpp"

namespace profsim {
namespace {

using Texts = std::vector<std::string>;

/// toml++ counts columns in characters.
std::size_t toml_offset(std::string_view text, const Position& position) {
  std::size_t offset = offset_of(text, {nullptr, position.line, 1});
  for (int column = 1; column < position.column && offset < text.size(); ++column) {
    while (++offset < text.size() && (static_cast<unsigned char>(text[offset]) & 0xC0U) == 0x80U) {
    }
  }
  return offset;
}

std::size_t end_of_toml_value(std::string_view text, const Node& value) {
  const std::size_t first = toml_offset(text, value.position);
  if (value.is_scalar() && !value.quoted) return std::min(text.find_first_of(" \t\n,}#", first), text.size());
  return scan_value(text.substr(0, end_of_line(text, first)), first, true).end;
}

Texts without_toml_entry(const std::string& text, const Node& old) {
  const std::size_t key = toml_offset(text, old.key_position);
  const std::size_t line = start_of_line(text, key);
  const std::size_t end = end_of_toml_value(text, old);
  const std::size_t next = std::min(text.find_first_not_of(" \t,", end), text.size());
  if (text[next] == '#') return {spliced(text, line + indent_at(text, key).size(), next, "")};
  if (next == end_of_line(text, end)) return {spliced(text, line, next + 1, "")};
  return {spliced(text, key, next, ""), spliced(text, text.find_last_not_of(" \t,", key - 1) + 1, end, "")};
}

/// `entry` is a line such as "key = 1", for a table that is there.
Texts with_toml_entry(const std::string& text, const Node& table, const std::string& entry) {
  const std::size_t start = toml_offset(text, table.position);
  if (text[start] == '{')
    return {spliced(text, start + 1, start + 1, " " + entry + (table.items.empty() ? " " : ","))};
  Texts texts;
  const Node* last = nullptr;
  for (const Node& item : table.items) {
    if (!item.is_map() && (last == nullptr || item.key_position.line > last->key_position.line)) last = &item;
  }
  if (last != nullptr) {
    const std::size_t key = toml_offset(text, last->key_position);
    const std::size_t line = start_of_line(text, key);
    // Its indent, and the table's name if the keys are dotted.
    const std::string lead = text.substr(line, key - line);
    texts.push_back(spliced(text, end_of_line(text, key), end_of_line(text, key), "\n" + lead + entry));
    texts.push_back(spliced(text, line, line, lead + entry + "\n"));
  }
  texts.push_back(spliced(text, end_of_line(text, start), end_of_line(text, start), "\n" + entry));
  return texts;
}

Texts propose_toml(const std::string& text, const Node& old, const Node& wanted, const KeyPath& path) {
  const Node* present = find_entry(old, path);
  const Node* value = find_entry(wanted, path);
  if (value == nullptr) return without_toml_entry(text, *present);
  if (present != nullptr)
    return {spliced(text, toml_offset(text, present->position), end_of_toml_value(text, *present),
                    to_json(*value))};
  const KeyPath table_path(path.begin(), path.end() - 1);
  const std::string entry = path.back() + " = " + to_json(*value);
  const Node* table = find_entry(old, table_path);
  Texts texts = table != nullptr ? with_toml_entry(text, *table, entry) : Texts{};
  texts.push_back(text + (text.ends_with('\n') ? "\n[" : "\n\n[") + joined(table_path, ".") + "]\n" + entry +
                  "\n");
  return texts;
}

}  // namespace

const TextFormat& toml_format() {
  static const TextFormat format{parse_toml, propose_toml};
  return format;
}

}  // namespace profsim
