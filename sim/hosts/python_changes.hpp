#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/node.hpp"
#include "scenario/scenario.hpp"

// The pieces of a fix that is written in Python.
namespace profsim::python {

using Arguments = std::vector<std::string>;

/// `key=value` for each scalar of a map.
Arguments keywords(const Node& map);

/// A call in which "..." stands for the arguments that stay as they are. Empty if there is no change.
std::string changed_call(std::string_view callee, const Arguments& changes);

/// The keyword arguments that turn the one profiler into the other.
Arguments profiler_changes(const ProfilerSpec& old, const ProfilerSpec& spec);

}  // namespace profsim::python
