#pragma once

#include "job/check.hpp"

namespace profsim {

/// Takes out each finding whose line, or the comment line above it, says `# profsim: ignore[code]`, and
/// those that are only its effects.
void apply_ignore_comments(Check& check);

}  // namespace profsim
