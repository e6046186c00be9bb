#include "document/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace profsim {
namespace {

std::string subject_of(const Node& node) { return node.key.empty() ? "this value" : in_quotes(node.key); }

std::string found_in(const Node& node) {
  if (!node.tag.empty()) return "a value tagged " + in_quotes(node.tag);
  if (node.is_scalar()) return (node.quoted ? "the quoted text " : "") + in_quotes(node.text);
  if (node.is_null()) return "nothing";
  return node.is_list() ? "a list" : "a map";
}

bool is_plain(const Node& node) { return node.is_scalar() && !node.quoted && node.tag.empty(); }

[[noreturn]] void reject_as_too_large(const Node& node) {
  throw BadInput(node.position, fmt::format("{} is out of range: {} is past the limit of 10^15",
                                            subject_of(node), found_in(node)));
}

/// Empty unless all of the text is one such number.
template <class Value, class... Base>
std::optional<Value> parse_whole(const Node& node, std::string_view text, Base... base) {
  Value value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  constexpr auto largest = static_cast<Value>(limits::number);
  if (error != std::errc{} || value > largest || value < -largest) reject_as_too_large(node);
  return value;
}

}  // namespace

void reject(const Node& node, std::string_view wanted) {
  throw BadInput(node.position,
                 fmt::format("{} must be {}; found {}", subject_of(node), wanted, found_in(node)));
}

std::optional<bool> parse_boolean(const Node& node) {
  const std::string word = is_plain(node) ? folded(node.text) : "";
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::optional<Number> parse_number(const Node& node) {
  if (!is_plain(node)) return std::nullopt;
  std::string text = node.text.substr(node.text.starts_with('+') ? 1 : 0);
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  if (text.find_first_of("0123456789.") != first) return std::nullopt;
  std::erase(text, '_');
  if (text.starts_with("0x")) return parse_whole<std::int64_t>(node, text.substr(2), 16);
  if (const auto integer = parse_whole<std::int64_t>(node, text, 10)) {
    if (text[first] == '0' && std::abs(*integer) > 7) {
      reject(node, "written with no leading zero, which some YAML readers take for octal");
    }
    return integer;
  }
  return parse_whole<double>(node, text);
}

bool as_boolean(const Node& node) {
  const std::optional<bool> value = parse_boolean(node);
  if (!value) reject(node, "true or false");
  return *value;
}

Number as_number(const Node& node) {
  const std::optional<Number> value = parse_number(node);
  if (!value) reject(node, "a number");
  return *value;
}

std::int64_t as_integer(const Node& node, std::int64_t least) {
  const std::optional<Number> number = parse_number(node);
  const double value = number ? std::visit([](auto held) { return static_cast<double>(held); }, *number) : 0;
  if (!number || value != std::floor(value)) reject(node, "a whole number");
  if (value < static_cast<double>(least)) reject(node, fmt::format("{} or more", least));
  return static_cast<std::int64_t>(value);
}

const std::string& as_text(const Node& node) {
  if (!node.is_scalar() || !node.tag.empty()) reject(node, "text");
  return node.text;
}

std::size_t as_choice(const Node& node, Words choices) {
  if (!node.is_scalar() || !node.tag.empty()) reject(node, "one of: " + joined(choices));
  const auto found = std::ranges::find(choices, folded(node.text), folded);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw BadInput(node.position, fmt::format("unknown value {} for {}; {}", in_quotes(node.text),
                                            subject_of(node), suggest_word(node.text, choices)));
}

std::vector<Node> as_items(const Node& node) {
  if (node.is_null()) return {};
  if (node.is_map() || !node.tag.empty()) reject(node, "a list");
  std::vector<Node> items = node.is_list() ? node.items : std::vector{node};
  for (Node& item : items) item.key = node.key;
  return items;
}

void require_keys(const Node& node, Words known) {
  if ((!node.is_map() && !node.is_null()) || !node.tag.empty()) reject(node, "a map of keys and values");
  for (const Node& item : node.items) {
    if (std::ranges::find(known, item.key) != known.end()) continue;
    const bool lacks_space = item.is_null() && item.key.find(':') != std::string::npos;
    throw BadInput(item.key_position,
                   fmt::format("unknown key {}{}; {}", in_quotes(item.key),
                               node.key.empty() ? "" : " in " + in_quotes(node.key),
                               lacks_space ? "put a space after the colon" : suggest_word(item.key, known)));
  }
}

const Node* given(const Node& map, std::string_view key) {
  const Node* node = map.find(key);
  return node == nullptr || node->is_null() ? nullptr : node;
}

const Node& required(const Node& map, std::string_view key) {
  if (const Node* node = map.find(key)) return *node;
  throw BadInput(map.position, fmt::format("the key '{}' is missing{}", key,
                                           map.key.empty() ? "" : " from " + in_quotes(map.key)));
}

Node to_node(const Number& number) {
  if (const auto* integer = std::get_if<std::int64_t>(&number)) return Node::number(*integer);
  const std::string text = fmt::format("{}", std::get<double>(number));
  return Node::plain(text.find_first_of(".e") == std::string::npos ? text + ".0" : text);
}

}  // namespace profsim
