#include "testing/rewrite.hpp"

#include <algorithm>

#include "document/edit/text_scan.hpp"
#include "document/emit.hpp"
#include "document/parse.hpp"
#include "document/spelling.hpp"

namespace profsim {
namespace {

std::string entry_text(const Node& value, const Position& key_position) {
  Node entry = Node::map();
  entry.push_back(value);
  return std::string(trimmed(to_yaml(entry, static_cast<std::size_t>(key_position.column) - 1)));
}

std::string margin_of(const Position& key) {
  return std::string(static_cast<std::size_t>(key.column) - 1, ' ');
}

void replace_entry(std::string& text, const Position& key, const Node& value) {
  const std::size_t start = offset_of(text, key);
  const std::size_t end = end_of_entry(text, key);
  std::string entry;
  for (const std::string& comment : scan_value(text.substr(0, end) + "\n.", start, false).comments) {
    entry += comment + "\n" + margin_of(key);
  }
  text.replace(start, end - start, entry + entry_text(value, key));
}

/// In JSON or flow style, where JSON's spelling suits both.
void rewrite_flow(std::string& text, const Node& document, const Node& expect) {
  const Node* old = document.find("expect");
  if (old == nullptr) {
    const std::size_t close = scan_value(text, offset_of(text, document.position), true).end - 1;
    const std::size_t last = text.find_last_not_of(" \t\n", close - 1);
    const std::string gap = last + 1 < close && text[last + 1] == '\n'
                                ? "\n" + margin_of(document.items.back().key_position)
                                : " ";
    text.insert(last + 1, (text[last] == ',' ? "" : ",") + gap + "\"expect\": " + to_json(expect));
    return;
  }
  const std::size_t start =
      text.find_first_not_of(" \t\n", text.find(':', offset_of(text, old->key_position)) + 1);
  const Scan value = old->is_null() ? Scan{text.find_first_of(",}\n", start)} : scan_value(text, start, true);
  const std::string comments = value.comments.empty() ? "" : joined(value.comments, "\n  ") + "\n  ";
  text.replace(start, value.end - start, comments + to_json(expect));
}

void append_entry(std::string& text, const Node& map, const Node& value) {
  const Position& last = map.items.back().key_position;
  const std::size_t end = end_of_entry(text, last);
  text.insert(end, "\n" + margin_of(last) + entry_text(value, last) + (end == text.size() ? "\n" : ""));
}

void rewrite_block(std::string& text, const Node& document, const Node& expect, const Node& changes) {
  const Node* old = document.find("expect");
  if (old == nullptr) return append_entry(text, document, expect);
  const auto is_own_line = [&](const Node& field) {
    return field.key_position.line > old->key_position.line &&
           field.key_position.column == old->position.column;
  };
  if (old->items.empty() || !std::ranges::all_of(old->items, is_own_line)) {
    return replace_entry(text, old->key_position, expect);
  }
  // Each goes right after the old last key, so the last goes in first.
  std::for_each(changes.items.rbegin(), changes.items.rend(), [&](const Node& change) {
    if (old->find(change.key) == nullptr) append_entry(text, *old, change);
  });
  // From the last key back, so that the positions of the others still hold.
  std::for_each(old->items.rbegin(), old->items.rend(), [&](const Node& field) {
    if (const Node* change = changes.find(field.key)) replace_entry(text, field.key_position, *change);
  });
}

}  // namespace

std::string rewrite_expectation(const std::string& text, const Node& document, const Node& changes) {
  Node wanted = document;
  if (wanted.find("expect") == nullptr || wanted.find("expect")->is_null()) wanted.set("expect", Node::map());
  Node& expect = *wanted.find("expect");
  for (const Node& change : changes.items) expect.set(change.key, change);

  std::string rewritten = text;
  try {
    if (text[offset_of(text, document.position)] == '{') {
      rewrite_flow(rewritten, document, expect);
    } else {
      rewrite_block(rewritten, document, expect, changes);
    }
    if (to_json(parse_document(rewritten, {document.position.source})) == to_json(wanted)) return rewritten;
  } catch (const BadInput&) {
    // Reported below, since the fault is not in the user's text.
  } catch (const std::out_of_range&) {
  }
  throw BadInput(
      position_of(document, "expect"),
      "cannot rewrite 'expect' here without changing something else, so the file is left as it was");
}

}  // namespace profsim
