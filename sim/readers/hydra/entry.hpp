#pragma once

#include <optional>
#include <string>
#include <vector>

#include "document/node.hpp"

namespace profsim::hydra {

/// One item of a defaults list: `group: option`, a config's path, or `_self_`.
struct Entry {
  /// As written, so with a leading slash if it is absolute. For a config's path, what precedes its name.
  std::string group;
  Node choice;  ///< a name, a list of names, or null
  std::optional<std::string> package;
  bool is_group = false;
  bool is_optional = false;
  bool is_override = false;
  Position position;

  // Of the config whose list holds it.
  std::string parent_group;
  std::string parent_package;

  static Entry of_config(const std::string& path, const Position& position);

  [[nodiscard]] bool is_self() const { return !is_group && group.empty() && choice.text == "_self_"; }
  [[nodiscard]] std::string group_path() const;
  [[nodiscard]] std::string config_path() const;
  /// The dotted path at which the config's content goes. `header` is the config's own `# @package`.
  [[nodiscard]] std::string final_package(const std::optional<std::string>& header = {}) const;
  /// How an override names this entry: the group, with `@package` if that is not the group's own.
  [[nodiscard]] std::string override_key() const;
};

/// Throws BadInput for an item that Hydra rejects.
std::vector<Entry> read_entries(const Node& defaults);

/// Whether Hydra takes the value for a name, or a list of names, rather than a number or the like.
bool names_options(const Node& choice);

}  // namespace profsim::hydra
