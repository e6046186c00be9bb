#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "document/node.hpp"

namespace profsim {

/// Maps merge key by key, and any other later value replaces the earlier one.
void overlay(Node& base, Node later);

/// Reads "a.b=value", where the value is YAML, into the document {a: {b: value}}. Throws BadInput.
Node parse_setting(std::string_view setting);

/// The settings, as "a.b=value", that turn `before` into `after`. A key that goes away is set to null.
std::vector<std::string> settings_between(const Node& before, const Node& after);

}  // namespace profsim
