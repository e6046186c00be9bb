#pragma once

#include "document/node.hpp"

namespace profsim {

/// Replaces OmegaConf's `${a.b}` references with what they refer to. A value that needs a resolver or a
/// missing key keeps that part of its text, and gets `unresolved_tag`. Throws BadInput for a cycle or past
/// the limits.
void resolve_references(Node& root);

}  // namespace profsim
