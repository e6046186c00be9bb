#pragma once

#include <span>

#include "document/node.hpp"
#include "scenario/script.hpp"

namespace profsim {

/// What `use` calls each profiler object, in order.
using ObjectNames = std::span<const std::string>;

/// Both throw BadInput.
Script read_script(const Node& node, ObjectNames names);
/// The calls that a trace handler makes on the profiler that it is given.
Script read_handler_calls(const Node& node);

Node script_node(const Script& script, ObjectNames names = {});

}  // namespace profsim
