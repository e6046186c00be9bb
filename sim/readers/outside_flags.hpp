#pragma once

#include "readers/draft.hpp"
#include "readers/shell/script.hpp"

// Words of a launch that come from outside its script, such as `$EXTRA_ARGS`, and may stand for flags.
namespace profsim {

/// The likeliest such word, or null.
const Word* find_hidden_flags(const ShellCommand& command);

/// Asks whether such a word turns on profiling that is off, or changes profiling that is on. For the script's
/// own arguments, and for what is more likely one flag's value, the second is only a note.
void doubt_hidden_flags(const ShellCommand& command, Draft& draft);

}  // namespace profsim
