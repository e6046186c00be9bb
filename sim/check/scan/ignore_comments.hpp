#pragma once

#include "job/check.hpp"
#include "sites/site.hpp"

namespace profsim {

/// Takes out each finding whose line, or the comment line above it, says `# profsim: ignore[code]`, and
/// those that are only its effects.
void apply_ignore_comments(Check& check);

/// The same for a site, which also loses the findings with these codes.
void silence_findings(Site& site, const std::vector<Code>& ignored);

}  // namespace profsim
