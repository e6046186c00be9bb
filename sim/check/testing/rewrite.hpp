#pragma once

#include <string>

#include "document/node.hpp"

namespace profsim {

/// The scenario's text with the keys of `changes` set in its `expect` block. Comments and everything else
/// stay. Throws BadInput if the result would not read back as exactly that.
std::string rewrite_expectation(const std::string& text, const Node& document, const Node& changes);

}  // namespace profsim
