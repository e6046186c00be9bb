#include "config/toml/parse_toml.hpp"

// Compiled in, so that a program that embeds the simulator needs no further library. Some of toml++'s
// assertions fail on input that it goes on to reject, and with NDEBUG they would become assumptions.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 64
#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "document/limits.hpp"
#include "document/tree_builder.hpp"
#include "document/values.hpp"

namespace profsim {
namespace {

Position toml_position(const toml::source_region& region, const Position& origin) {
  return {origin.source, origin.line + static_cast<int>(region.begin.line),
          static_cast<int>(region.begin.column)};
}

/// toml++ limits the nesting of values but not the parts of a key, and recurses over both.
void limit_key_parts(std::string_view text, const Position& origin) {
  int line = origin.line + 1;
  std::size_t dot_count = 0;
  char quote = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if (letter == '\n') {
      ++line;
      dot_count = 0;
      quote = 0;
    } else if (quote != 0) {
      if (letter == '\\' && quote == '"' && text.substr(index + 1, 1) != "\n") ++index;
      if (letter == quote && quote != '#') quote = 0;
    } else if (letter == '"' || letter == '\'' || letter == '#') {
      quote = letter;
    } else if (letter == ',' || letter == '=') {
      dot_count = 0;
    } else if (letter == '.' && ++dot_count > limits::nesting_depth) {
      throw BadInput({origin.source, line, 1},
                     fmt::format("nested deeper than the limit of {} levels", limits::nesting_depth));
    }
  }
}

Node toml_scalar(const toml::node& value) {
  if (const auto* integer = value.as_integer()) return Node::number(integer->get());
  if (const auto* real = value.as_floating_point()) return to_node(real->get());
  if (const auto* flag = value.as_boolean()) return Node::boolean(flag->get());
  return Node::string(value.is_string() ? value.as_string()->get() : "a date or time");
}

void add_toml(TreeBuilder& builder, const toml::node& value, const Position& origin) {
  Node node = value.is_table() ? Node::map() : value.is_array() ? Node::list() : toml_scalar(value);
  node.position = toml_position(value.source(), origin);
  if (node.is_scalar()) return builder.add(std::move(node));
  builder.open(std::move(node));
  if (const toml::table* table = value.as_table()) {
    for (const auto& [key, item] : *table) {
      Node name = Node::string(key.str());
      name.position = toml_position(key.source(), origin);
      builder.add(std::move(name));
      add_toml(builder, item, origin);
    }
  } else {
    for (const toml::node& item : *value.as_array()) add_toml(builder, item, origin);
  }
  builder.add(builder.close());
}

}  // namespace

Node parse_toml(std::string_view text, const Position& origin) {
  limit_key_parts(text, origin);
  try {
    TreeBuilder builder;
    add_toml(builder, toml::parse(text), origin);
    return builder.take_root();
  } catch (const toml::parse_error& error) {
    throw BadInput(toml_position(error.source(), origin),
                   "not valid TOML: " + std::string(error.description()));
  }
}

}  // namespace profsim
