#pragma once

#include <string>

namespace profsim {

/// Valid UTF-8, with JSON's escape for each character past ASCII that a display obeys rather than shows: the
/// C1 controls, the marks of direction, and the line and paragraph separators.
std::string escape_wide_controls(std::string text);

}  // namespace profsim
