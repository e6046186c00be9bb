#include "search/fuzz/ranges.hpp"

#include <fmt/format.h>

#include "document/emit.hpp"
#include "document/overlay.hpp"
#include "document/parse.hpp"
#include "document/quoting.hpp"
#include "document/values.hpp"

namespace profsim {
namespace {

bool is_whole_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of("0123456789_") == std::string_view::npos;
}

void add_range(const Node& node, const std::string& key, std::vector<ValueRange>& ranges) {
  const std::size_t dots = node.text.find("..");
  if (dots == std::string::npos) return;
  const std::string_view text = node.text;
  const std::string_view prefix = text.substr(0, text.substr(0, dots).find(':') + 1);
  const std::string_view first = trimmed(text.substr(prefix.size(), dots - prefix.size()));
  std::string_view last = trimmed(text.substr(dots + 2));
  if (last.starts_with(prefix)) last = trimmed(last.substr(prefix.size()));
  if (!is_whole_number(first) || !is_whole_number(last)) return;
  const auto number = [&node](std::string_view digits) {
    Node end = node;
    end.text = digits;
    end.quoted = false;
    return as_integer(end);
  };
  const ValueRange range{key, std::string(prefix), number(first), number(last)};
  if (range.most < range.least) reject(node, "a range with its lower end first");
  ranges.push_back(range);
}

void add_ranges(const Node& node, const std::string& key, std::vector<ValueRange>& ranges) {
  if (node.is_scalar()) add_range(node, key, ranges);
  for (std::size_t index = 0; index < node.items.size(); ++index) {
    const Node& item = node.items[index];
    if (item.key == "extra_arguments" || item.key.find('.') != std::string::npos) continue;
    add_ranges(item, fmt::format("{}.{}", key, node.is_map() ? item.key : std::to_string(index)), ranges);
  }
}

std::vector<ValueRange> find_ranges(const Node& document) {
  std::vector<ValueRange> ranges;
  for (const Node& section : document.items) {
    const std::string& key = section.key;
    const bool is_text = key == "name" || key == "description" || key == "source" || key == "stack";
    if (!is_text && key != "expect" && key.find('.') == std::string::npos) add_ranges(section, key, ranges);
  }
  return ranges;
}

Node as_written(const std::vector<Source>& sources, const std::vector<std::string>& settings) {
  Node document = Node::map();
  for (const Source& source : sources) {
    try {
      Node later =
          source.text.size() <= limits::document_bytes ? parse_document(source.text, source.origin) : Node();
      if (later.is_map()) overlay(document, std::move(later));
    } catch (const BadInput&) {
      continue;  // either a trainer's config in another language, or an error that `load_job` will report
    }
  }
  for (const std::string& setting : settings) overlay(document, parse_setting(setting));
  return document;
}

}  // namespace

std::string ValueRange::text() const { return fmt::format("{}={}{}..{}", key, prefix, least, most); }

void ValueRange::set(Node& document, std::int64_t value) const {
  auto* node = const_cast<Node*>(document.find_path(key));
  if (node == nullptr) throw InputError("a range cannot stand at " + in_quotes(key));
  node->text = prefix + std::to_string(value);
  node->quoted = !prefix.empty();
}

RangedJob load_ranged_job(const std::vector<Source>& sources, std::vector<std::string> settings,
                          const Launch& launch) {
  Node written = as_written(sources, settings);
  std::vector<ValueRange> ranges = find_ranges(written);
  for (const ValueRange& range : ranges) range.set(written, range.least);
  for (const ValueRange& range : ranges) {
    // A setting cannot name one item of a list, so it gives the whole list.
    std::string key = range.key;
    for (std::size_t dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1)) {
      if (written.find_path(key.substr(0, dot))->is_list()) key.resize(dot);
    }
    settings.push_back(key + "=" + to_flow(*written.find_path(key)));
  }
  Node document = load_job(sources, settings, launch).document;
  drop_credentials(document);
  return {std::move(document), std::move(ranges)};
}

}  // namespace profsim
