#pragma once

#include <string>

#include "job/fix_job.hpp"
#include "report/terminal.hpp"

namespace profsim {

inline constexpr std::string_view fix_hint =
    "Add --fix to make the change, or --diff to see it as a patch.\n";

/// What changes, and what is given up. A Python file other than `shown_file` is named.
std::string patch_text(const Patch& patch, const std::string& shown_file, const Palette& palette);

/// Why --fix leaves a change to the user, or nothing.
std::string by_hand_text(const std::string& reason);

/// Each finding that was fixed, and how.
std::string fixes_text(const FixedJob& fixed, bool is_written, const Palette& palette);

/// What the fixes would leave, or nothing.
std::string left_after_fixes_text(const Check& check);

/// "Changed a.yaml and b.sh."
std::string written_text(const Patch& patch);

/// The `edit` of the JSON result.
Node edit_tree(const Patch& patch, const Findings& fixed, bool is_written);

}  // namespace profsim
