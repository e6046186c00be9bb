#pragma once

#include "readers/draft.hpp"

// Python code reports a trainer's options as `seen: {by: WITNESS, options: {...}}`, and decides nothing. A
// value that it cannot settle is `{_unsettled_: CODE}`, with `_conditional_` if the option may not be passed
// at all.
namespace profsim {

/// Replaces the `seen` section of the draft's scenario, if it has one, with what its host makes of it. Throws
/// BadInput.
void read_seen_options(Draft& draft);

/// For the Python reader: the `scenario` keys that the question's `seen` comes to, the option that each is
/// `from`, and `notes`.
Node answer_about_options(const Node& question);

}  // namespace profsim
