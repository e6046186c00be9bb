#include "document/emit.hpp"

#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/null.h>

#include <algorithm>
#include <sstream>

#include "document/controls.hpp"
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

/// Whether every YAML reader takes it, unquoted, for this text. The emitter knows nothing of types, and would
/// leave "true" or "2.10" bare.
bool is_plain_word(const std::string& text) {
  const auto is_letter = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  };
  const auto is_safe = [&is_letter](char letter) {
    return is_letter(letter) || std::string_view("0123456789_-./ ").find(letter) != std::string_view::npos;
  };
  const std::size_t first = text.find_first_not_of('_');  // as in Hydra's `_target_`
  return first != std::string::npos && is_letter(text[first]) && text.back() != ' ' &&
         std::ranges::all_of(text, is_safe) && !parse_boolean(Node::plain(text)) && folded(text) != "null";
}

void emit_string(YAML::Emitter& out, const std::string& text) {
  if (!is_plain_word(text)) out << YAML::DoubleQuoted;
  out << valid_utf8(text);
}

/// Chooses between block and flow style for a list or a map, whose key ends at `column`.
using IsBlock = bool (*)(const Node& node, std::size_t column);

bool never_block(const Node& /*node*/, std::size_t /*column*/) { return false; }

bool is_long_or_nested(const Node& node, std::size_t column) {
  constexpr std::size_t width = 100;
  const bool nests = std::ranges::any_of(node.items, [](const Node& inner) { return !inner.items.empty(); });
  const auto fits = [&] { return column + 2 + to_flow(node).size() <= width; };
  return node.is_map() ? nests || !fits() : nests && !fits();
}

void emit_yaml(YAML::Emitter& out, const Node& node, bool block, IsBlock is_block, std::size_t indent) {
  if (node.is_null()) {
    out << YAML::LowerNull << YAML::Null;
  } else if (node.is_scalar() && !node.quoted && (is_json_literal(node.text) || parse_boolean(node))) {
    out << node.text;
  } else if (node.is_scalar()) {
    emit_string(out, node.text);
  } else {
    out << (block ? YAML::Block : YAML::Flow) << (node.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Node& item : node.items) {
      if (node.is_map()) emit_string(out, item.key);
      const bool may_be_block = block && node.is_map() && !item.items.empty();
      emit_yaml(out, item, may_be_block && is_block(item, indent + item.key.size()), is_block, indent + 2);
    }
    out << (node.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

std::string block_text(const Node& map, std::size_t indent, IsBlock is_block) {
  if (map.items.empty()) return "";
  YAML::Emitter out;
  emit_yaml(out, map, true, is_block, indent);
  std::istringstream lines(out.c_str());
  std::string text;
  for (std::string line; std::getline(lines, line);) text.append(indent, ' ').append(line).append("\n");
  return text;
}

}  // namespace

std::string to_json(const Node& node) {
  rapidjson::StringBuffer buffer;
  JsonWriter writer(buffer);
  write_json(writer, node);
  return escape_wide_controls({buffer.GetString(), buffer.GetSize()});
}

Node packed_json(const Node& node) {
  return {Node::Kind::scalar, to_json(node), false, std::string(packed_tag)};
}

std::string to_flow(const Node& node) {
  YAML::Emitter out;
  emit_yaml(out, node, false, never_block, 0);
  return out.c_str();
}

std::string to_yaml(const Node& map, std::size_t indent) {
  return block_text(map, indent, is_long_or_nested);
}

std::string to_config_yaml(const Node& map, std::size_t indent) {
  return block_text(map, indent, [](const Node& node, std::size_t /*column*/) { return node.is_map(); });
}

}  // namespace profsim
