#pragma once

#include <string>
#include <string_view>

#include "document/position.hpp"
#include "document/spelling.hpp"

namespace profsim {

/// Safe as XML or HTML, in an element or a quoted attribute. What XML cannot hold becomes U+FFFD.
std::string escape_markup(std::string_view text);

/// One workflow command, ending in a newline. `level` is "error" or "warning".
std::string github_annotation(std::string_view level, const Position& position, std::string_view title,
                              std::string_view message);

}  // namespace profsim
