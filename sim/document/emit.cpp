#include "document/emit.hpp"

#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>

#include "document/text_file.hpp"
#include "document/values.hpp"

namespace profsim {
namespace {

using JsonWriter = rapidjson::Writer<rapidjson::StringBuffer>;

// No document can hold this tag, since text with a NUL is refused.
constexpr std::string_view packed_tag("\0json", 5);

bool is_json_literal(const std::string& text) {
  if (text == "true" || text == "false") return true;
  if (text.empty() || text.find_first_not_of("-+.eE0123456789") != std::string::npos) return false;
  rapidjson::BaseReaderHandler<> ignore;
  rapidjson::StringStream stream(text.c_str());
  return !rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag>(stream, ignore).IsError();
}

void write_json_string(JsonWriter& writer, std::string_view text) {
  const std::string valid = valid_utf8(text);
  writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
}

void write_json(JsonWriter& writer, const Node& node) {
  if (node.is_null()) {
    writer.Null();
  } else if (node.tag == packed_tag || (node.is_scalar() && !node.quoted && is_json_literal(node.text))) {
    writer.RawValue(node.text.data(), node.text.size(), rapidjson::kNumberType);
  } else if (node.is_scalar()) {
    write_json_string(writer, node.text);
  } else {
    node.is_map() ? writer.StartObject() : writer.StartArray();
    for (const Node& item : node.items) {
      if (node.is_map()) write_json_string(writer, item.key);
      write_json(writer, item);
    }
    node.is_map() ? writer.EndObject() : writer.EndArray();
  }
}

/// Bare if every YAML reader takes it for this text, and otherwise quoted as JSON, which is YAML too.
std::string yaml_string(const std::string& text) {
  const auto is_letter = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  };
  const auto is_safe = [&is_letter](char letter) {
    return is_letter(letter) || std::string_view("0123456789_-./ ").find(letter) != std::string_view::npos;
  };
  const bool bare = !text.empty() && is_letter(text.front()) && text.back() != ' ' &&
                    std::ranges::all_of(text, is_safe) && !parse_boolean(Node::plain(text)) &&
                    folded(text) != "null";
  return bare ? text : to_json(Node::string(text));
}

}  // namespace

std::string to_json(const Node& node) {
  rapidjson::StringBuffer buffer;
  JsonWriter writer(buffer);
  write_json(writer, node);
  return {buffer.GetString(), buffer.GetSize()};
}

Node packed_json(const Node& node) {
  return {Node::Kind::scalar, to_json(node), false, std::string(packed_tag)};
}

std::string to_flow(const Node& node) {
  if (node.is_null()) return "null";
  if (node.is_scalar())
    return !node.quoted && is_json_literal(node.text) ? node.text : yaml_string(node.text);
  std::vector<std::string> parts;
  for (const Node& item : node.items) {
    parts.push_back((node.is_map() ? yaml_string(item.key) + ": " : "") + to_flow(item));
  }
  return node.is_map() ? "{" + joined(parts) + "}" : "[" + joined(parts) + "]";
}

std::string to_yaml(const Node& map, std::size_t indent) {
  constexpr std::size_t width = 100;
  const std::string margin(indent, ' ');
  std::string text;
  for (const Node& item : map.items) {
    const std::string head = margin + yaml_string(item.key) + ":";
    const std::string flow = to_flow(item);
    const bool fits = head.size() + 1 + flow.size() <= width;
    const bool nests =
        std::ranges::any_of(item.items, [](const Node& inner) { return !inner.items.empty(); });
    text += head;
    if (item.is_map() && !item.items.empty() && (nests || !fits)) {
      text += "\n" + to_yaml(item, indent + 2);
    } else if (item.is_list() && nests && !fits) {
      for (const Node& element : item.items) text += "\n" + margin + "  - " + to_flow(element);
      text += "\n";
    } else {
      text += " " + flow + "\n";
    }
  }
  return text;
}

}  // namespace profsim
