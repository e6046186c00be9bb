#include "hosts/key_reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "document/emit.hpp"
#include "document/parse.hpp"
#include "hosts/registry.hpp"
#include "scenario/codec.hpp"

namespace profsim {
namespace {

Node schema_of(const Key& key) { return parse_yaml(key.field->schema(key.options.least), {}); }

Node section_schema() {
  return parse_yaml("{type: [object, 'null'], additionalProperties: false, properties: {}}", {});
}

/// Null is allowed for every key.
Node property_of(const Key& key, const Scenario& blank) {
  Node property = Node::map();
  property.set("description", Node::string(key.help));
  const Node standard = key.default_value(blank);
  if (standard.is_scalar() && key.options.absent_means != "unknown") property.set("default", standard);
  property.set("anyOf",
               {.kind = Node::Kind::list, .items = {schema_of(key), parse_yaml("{type: 'null'}", {})}});
  return property;
}

std::string in_code(const Node& value) {
  return "`" + (value.is_scalar() ? value.text : to_flow(value)) + "`";
}

std::string type_in_words(const Node& type, const Node& schema);

std::string values_in_words(const Node& schema) {
  std::vector<std::string> parts;
  if (const Node* title = schema.find("title")) return title->text;
  if (const Node* choices = schema.find("enum")) {
    std::ranges::transform(choices->items, std::back_inserter(parts), in_code);
    return joined(parts);
  }
  if (const Node* forms = schema.find("anyOf")) {
    std::ranges::transform(forms->items, std::back_inserter(parts), values_in_words);
  } else {
    for (const Node& type : as_items(required(schema, "type"))) parts.push_back(type_in_words(type, schema));
  }
  return joined(parts, "; ");
}

std::string type_in_words(const Node& type, const Node& schema) {
  if (const Node* least = schema.find("minimum")) return "whole number from " + least->text;
  if (const Node* items = schema.find("items")) return "list of: " + values_in_words(*items);
  if (type.text == "integer") return "whole number";
  if (type.text == "boolean") return "`true`, `false`";
  if (type.text == "string") return "text";
  if (type.text == "object") return "map";
  return type.text == "array" ? "list" : type.text;
}

std::string table_of(const Keys& keys, const Scenario& blank) {
  std::string text = "| Key | Values | Default | Meaning |\n|---|---|---|---|\n";
  for (const Key& key : keys) {
    const Node standard = key.default_value(blank);
    const bool has_default = standard.is_scalar() ? !standard.text.empty() : !standard.items.empty();
    text += fmt::format("| `{}` | {} | {} | {} |\n", key.path, values_in_words(schema_of(key)),
                        has_default ? in_code(standard) : "", key.help);
  }
  return text;
}

}  // namespace

Node scenario_schema() {
  Node schema = parse_yaml(
      "{$schema: 'http://json-schema.org/draft-07/schema#', title: profsim scenario, type: object, required: "
      "[host], "
      "additionalProperties: false, properties: {}}",
      {});
  Node& top = *schema.find("properties");
  top.set("host", parse_yaml(choice_schema(host_names()), {}))
      .set("description", Node::string("What calls the profiler."));
  for (const RegisteredHost& host : all_hosts()) {
    for (const Key& key : host.all_keys) {
      const std::string_view section = key.section();
      if (!section.empty() && top.find(section) == nullptr) top.set(section, section_schema());
      Node& properties = section.empty() ? top : *top.find(section)->find("properties");
      properties.set(key.name(), property_of(key, host.blank));
    }
  }
  return schema;
}

std::string key_tables() {
  const RegisteredHost& first = all_hosts().front();
  Keys common = first.all_keys;
  std::erase_if(common, [&first](const Key& key) {
    return std::ranges::count(first.own_keys, key.path, &Key::path) > 0;
  });
  std::string text = "## Every host\n\n" + table_of(common, first.blank);
  std::set<std::string> shown;
  for (const RegisteredHost& host : all_hosts()) {
    Keys fresh;
    std::vector<std::string> repeated;
    for (const Key& key : host.own_keys) {
      shown.insert(key.path).second ? fresh.push_back(key) : repeated.push_back("`" + key.path + "`");
    }
    text += fmt::format("\n## `{}`\n\n{}", host.name(), table_of(fresh, host.blank));
    if (!repeated.empty()) text += fmt::format("\nIt also reads {}.\n", joined(repeated));
  }
  return text;
}

}  // namespace profsim
