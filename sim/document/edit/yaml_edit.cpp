#include <algorithm>

#include "document/edit/entry_edit.hpp"
#include "document/edit/text_scan.hpp"
#include "document/emit.hpp"
#include "document/parse.hpp"
#include "document/values.hpp"

namespace profsim {
namespace {

class YamlProposals {
 public:
  YamlProposals(const std::string& text, const Node& root) : text_(text), root_(root) {
    try {
      is_json_ = parse_json(text, {}).is_map();
    } catch (const BadInput&) {
      is_json_ = false;
    }
  }

  /// An entry that comes through an alias or a merge key is not there to be changed, so each map on the way
  /// up gets its turn.
  std::vector<std::string> list(const Node& wanted, KeyPath path) && {
    while (!path.empty()) {
      const Node* old = find_entry(root_, path);
      const Node* value = find_entry(wanted, path);
      path.pop_back();
      const Node* map = find_entry(root_, path);
      if (map == nullptr || !map->is_map()) continue;
      const bool in_flow = opening_brace(*map).has_value();
      if (value == nullptr) {
        in_flow ? erase_in_flow(*old) : erase_in_block(*old);
        continue;
      }
      if (old != nullptr) replace(*old, *value, in_flow);
      if (old != nullptr && !is_inherited(*old, *map)) continue;
      in_flow ? add_in_flow(*map, *value) : add_in_block(*map, *value);
    }
    return std::move(texts_);
  }

 private:
  [[nodiscard]] std::size_t at(const Position& position) const { return offset_of(text_, position); }
  [[nodiscard]] bool is_inherited(const Node& entry, const Node& map) const {
    return at(entry.key_position) < at(map.position);
  }

  /// Past blanks, and an anchor.
  [[nodiscard]] std::size_t past_anchor(std::size_t offset) const {
    offset = std::min(text_.find_first_not_of(" \t", offset), text_.size());
    if (text_[offset] != '&') return offset;
    return past_anchor(std::min(text_.find_first_of(" \t\n", offset), text_.size()));
  }

  [[nodiscard]] std::optional<std::size_t> opening_brace(const Node& map) const {
    const std::size_t start = past_anchor(at(map.position));
    return text_[start] == '{' ? std::optional(start) : std::nullopt;
  }

  [[nodiscard]] std::size_t after_colon(const Node& entry) const {
    return std::min(text_.find(':', at(entry.key_position) + entry.key.size()), text_.size() - 1) + 1;
  }

  [[nodiscard]] Scan scan_entry(const Node& entry, bool in_flow) const {
    const std::size_t limit = in_flow ? text_.size() : end_of_entry(text_, entry.key_position);
    return scan_value(std::string_view(text_).substr(0, limit), after_colon(entry), in_flow);
  }

  [[nodiscard]] std::string inline_text(const Node& value) const {
    return is_json_ ? to_json(value) : to_flow(value);
  }

  /// In the quotes or the letter case that the old value has.
  [[nodiscard]] std::string text_like(const Node& value, std::string_view old) const {
    const bool is_simple = value.quoted && value.text.find_first_of("'\"\\\n") == std::string::npos;
    if (is_simple && (old.starts_with('\'') || old.starts_with('"'))) return old[0] + value.text + old[0];
    if (parse_boolean(value) && (old == "True" || old == "False"))
      return value.text == "true" ? "True" : "False";
    return inline_text(value);
  }

  /// The indent of the file's first nested block map.
  [[nodiscard]] std::size_t indent_step() const {
    for (const Node& item : root_.items) {
      const int step = item.position.column - item.key_position.column;
      if (item.is_map() && item.position.line > item.key_position.line && step > 0)
        return static_cast<std::size_t>(step);
    }
    return 2;
  }

  /// What follows an entry's colon in a block map.
  [[nodiscard]] std::string block_value(const Node& value, const std::string& margin) const {
    const std::string inner = margin + std::string(indent_step(), ' ');
    std::string line = " " + to_flow(value);
    constexpr std::size_t longest_list = 80;
    if (value.items.empty() || (value.is_list() && line.size() <= longest_list)) return line;
    std::string lines;
    for (const Node& item : value.items)
      lines += "\n" + inner + (value.is_map() ? block_entry(item, inner) : "- " + to_flow(item));
    return lines;
  }

  [[nodiscard]] std::string block_entry(const Node& entry, const std::string& margin) const {
    return to_flow(Node::string(entry.key)) + ":" + block_value(entry, margin);
  }

  [[nodiscard]] static std::string margin_of(const Node& entry) {
    return std::string(static_cast<std::size_t>(entry.key_position.column) - 1, ' ');
  }

  /// The comments inside what goes are kept, on lines of their own before it.
  void propose(std::size_t first, std::size_t end, const std::string& replacement,
               const std::vector<std::string>& comments = {}) {
    if (first > end) return;
    std::string lines;
    for (const std::string& comment : comments) lines += indent_at(text_, first) + comment + "\n";
    texts_.push_back(spliced(text_, first, end, replacement).insert(start_of_line(text_, first), lines));
  }

  void replace(const Node& old, const Node& value, bool in_flow) {
    const Scan scan = scan_entry(old, in_flow);
    const std::size_t colon = after_colon(old);
    const std::size_t first = std::min(past_anchor(colon), scan.end);
    const std::string_view written = std::string_view(text_).substr(first, scan.end - first);
    const bool stays_inline =
        in_flow || value.items.empty() || written.starts_with('{') || written.starts_with('[');
    if (stays_inline) {
      const bool is_spaced = first > colon && text_[first - 1] == ' ';
      return propose(first, scan.end, (is_spaced || is_json_ ? "" : " ") + text_like(value, written),
                     scan.comments);
    }
    // A comment after the old value stays on the key's line.
    const std::size_t line_end = end_of_line(text_, scan.end);
    const std::string lines = block_value(value, margin_of(old));
    const std::string comment = text_.substr(scan.end, line_end - scan.end);
    propose(colon, line_end, lines.starts_with('\n') ? comment + lines : lines + comment, scan.comments);
  }

  [[nodiscard]] std::vector<const Node*> own_entries(const Node& map) const {
    std::vector<const Node*> entries;
    for (const Node& item : map.items) {
      if (!is_inherited(item, map)) entries.push_back(&item);
    }
    return entries;
  }

  void add_in_block(const Node& map, const Node& entry) {
    const std::vector<const Node*> own = own_entries(map);
    if (!own.empty()) {
      const std::string margin = margin_of(*own.back());
      const std::size_t end = end_of_entry(text_, own.back()->key_position);
      propose(end, end, "\n" + margin + block_entry(entry, margin));
    }
    // Or first of all, where the last entry is a block of text, or there is only a merge key.
    const std::size_t first =
        own.empty() ? text_.find("<<", at(map.position)) : at(own.front()->key_position);
    if (first == std::string::npos) return;
    const std::string margin(first - start_of_line(text_, first), ' ');
    propose(first, first, block_entry(entry, margin) + "\n" + margin);
  }

  void add_in_flow(const Node& map, const Node& entry) {
    const std::string text = inline_text(Node::string(entry.key)) + ": " + inline_text(entry);
    const std::vector<const Node*> own = own_entries(map);
    if (own.empty()) {
      const std::size_t inside = *opening_brace(map) + 1;
      return propose(inside, inside, text + (map.items.empty() ? "" : ", "));
    }
    const std::size_t key = at(own.back()->key_position);
    const std::size_t end = scan_entry(*own.back(), true).end;
    propose(end, end, (begins_line(text_, key) ? ",\n" + indent_at(text_, key) : ", ") + text);
  }

  /// Takes out the stretch, and its line if nothing else is on it.
  void remove(std::size_t first, std::size_t end, const std::vector<std::string>& comments) {
    const std::size_t next = std::min(text_.find_first_not_of(" \t", end), text_.size());
    if (!begins_line(text_, first) || next < end_of_line(text_, end))
      return propose(first, next, "", comments);
    std::string lines;
    for (const std::string& comment : comments) lines += indent_at(text_, first) + comment + "\n";
    propose(start_of_line(text_, first), next + 1, lines);
  }

  void erase_in_block(const Node& old) {
    const Scan scan = scan_entry(old, false);
    remove(at(old.key_position), scan.end, scan.comments);
  }

  void erase_in_flow(const Node& old) {
    const Scan scan = scan_entry(old, true);
    const std::size_t key = at(old.key_position);
    const std::size_t next = std::min(text_.find_first_not_of(" \t\n", scan.end), text_.size());
    if (text_[next] == ',') return remove(key, next + 1, scan.comments);
    const std::size_t before = text_.find_last_not_of(" \t\n", key - 1);
    if (text_[before] == ',') propose(before, scan.end, "", scan.comments);
    remove(key, scan.end, scan.comments);
  }

  const std::string& text_;
  const Node& root_;
  bool is_json_ = false;
  std::vector<std::string> texts_;
};

}  // namespace

const TextFormat& yaml_format() {
  static const TextFormat format{
      parse_document, [](const std::string& text, const Node& old, const Node& wanted, const KeyPath& path) {
        return YamlProposals(text, old).list(wanted, path);
      }};
  return format;
}

}  // namespace profsim
