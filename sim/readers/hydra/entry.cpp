#include "readers/hydra/entry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/values.hpp"

namespace profsim::hydra {
namespace {

constexpr std::string_view global_package = "_global_";

std::string dotted(std::string group) {
  std::ranges::replace(group, '/', '.');
  return group;
}

std::string join_parts(const std::string& first, char separator, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + separator + second;
}

std::string replace_keyword(std::string package, std::string_view keyword, const std::string& value) {
  const std::size_t at = package.find(keyword);
  return at == std::string::npos ? package : package.replace(at, keyword.size(), value);
}

bool is_name(const Node& node) {
  if (!node.is_scalar() || parse_boolean(node)) return false;
  // To YAML, "08" and "1.2.3" are names.
  const bool is_decimal = node.text.find_first_not_of("0123456789.") == std::string::npos &&
                          std::ranges::count(node.text, '.') < 2;
  const bool is_padded = node.text.starts_with('0') && node.text.find_first_of("89") != std::string::npos;
  return node.quoted || !is_decimal || is_padded;
}

/// Takes `@package` off the end.
std::optional<std::string> take_package(std::string& text) {
  const std::size_t at = text.find('@');
  if (at == std::string::npos) return std::nullopt;
  std::string package = text.substr(at + 1);
  text.erase(at);
  return package;
}

Entry read_entry(const Node& item) {
  if (is_name(item)) {
    std::string path = item.text;
    const std::optional<std::string> package = take_package(path);
    Entry entry = Entry::of_config(path, item.position);
    if (package && entry.is_self()) throw BadInput(item.position, "Hydra's _self_ takes no package");
    entry.package = package;
    return entry;
  }
  // Before Hydra 1.2, `optional: true` could stand beside the group.
  const Node* old_optional = item.items.size() == 2 ? item.find("optional") : nullptr;
  if (!item.is_map() || item.items.size() != (old_optional != nullptr ? 2U : 1U))
    throw BadInput(item.position,
                   "an item of Hydra's defaults list is a config's name, or one 'group: option'");
  const Node& choice = item.items[old_optional == &item.items.front() ? 1 : 0];
  Entry entry{.group = choice.key, .choice = choice, .is_group = true, .position = item.position};
  entry.package = take_package(entry.group);
  entry.is_optional = old_optional != nullptr && parse_boolean(*old_optional) == true;
  for (std::size_t space = 0; (space = entry.group.find(' ')) != std::string::npos;
       entry.group.erase(0, space + 1)) {
    entry.is_optional |= entry.group.starts_with("optional ");
    entry.is_override |= entry.group.starts_with("override ");
  }
  if (entry.group.empty() || (!choice.is_null() && !names_options(choice))) {
    throw BadInput(
        choice.position,
        fmt::format("Hydra takes a name, a list of names or null for the group {}; put a name that "
                    "looks like a number in quotes",
                    in_quotes(entry.group)));
  }
  return entry;
}

}  // namespace

Entry Entry::of_config(const std::string& path, const Position& position) {
  const std::size_t slash = path.rfind('/');
  return {.group = slash == std::string::npos ? "" : path.substr(0, std::max<std::size_t>(slash, 1)),
          .choice = Node::string(path.substr(slash + 1)),
          .position = position};
}

std::string Entry::group_path() const {
  return group.starts_with('/') ? group.substr(1) : join_parts(parent_group, '/', group);
}

std::string Entry::config_path() const { return join_parts(group_path(), '/', choice.text); }

std::string Entry::final_package(const std::optional<std::string>& header) const {
  // _group_ and _name_ are read as before Hydra 1.2, since no later config has a use for them.
  std::string own = dotted(group.substr(group.starts_with('/') ? 1 : 0));
  if (package) {
    own = *package == "_here_" ? "" : *package;
    if (own.find("_group_") != std::string::npos) own = "_global_." + own;
  } else if (header && *header != "_group_") {
    own = "_global_." + *header;
  }
  own = replace_keyword(replace_keyword(own, "_group_", dotted(group_path())), "_name_", choice.text);
  const std::string whole = join_parts(parent_package, '.', own);
  const std::size_t global = whole.rfind(global_package);
  return global == std::string::npos
             ? whole
             : whole.substr(std::min(whole.size(), global + global_package.size() + 1));
}

std::string Entry::override_key() const {
  const std::string place = final_package();
  if (place == dotted(group_path())) return group_path();
  return fmt::format("{}@{}", group_path(), place.empty() ? global_package : place);
}

std::vector<Entry> read_entries(const Node& defaults) {
  std::vector<Entry> entries;
  entries.reserve(defaults.items.size());
  for (const Node& item : defaults.items) entries.push_back(read_entry(item));
  return entries;
}

bool names_options(const Node& choice) {
  return choice.is_list() ? std::ranges::all_of(choice.items, is_name) : is_name(choice);
}

}  // namespace profsim::hydra
