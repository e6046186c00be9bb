#pragma once

#include <string>

#include "document/node.hpp"

namespace profsim {

/// One line of JSON. A scalar that is not `quoted` is written bare if JSON allows it.
std::string to_json(const Node& node);

/// One scalar that `to_json` writes as it would write `node`.
Node packed_json(const Node& node);

/// One line of YAML's flow style.
std::string to_flow(const Node& node);

/// A map as block YAML, each line indented by `indent` spaces. Short values stay on one line.
std::string to_yaml(const Node& map, std::size_t indent = 0);

/// The same with one key a line, as people write configs.
std::string to_config_yaml(const Node& map, std::size_t indent = 0);

}  // namespace profsim
