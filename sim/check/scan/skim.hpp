#pragma once

#include "readers/python/python_survey.hpp"
#include "scan/walk.hpp"

namespace profsim {

/// What one quick look at a file's text shows. Most files get no other.
struct Skim {
  std::optional<PythonDigest> python;
  bool is_script = false;
  bool mentions_profiler = false;
  bool has_host = false;                 ///< a line begins as a scenario's does
  bool has_defaults = false;             ///< or as the list of what a Hydra config composes
  std::vector<std::string> named_files;  ///< by a script, without their folders
};

/// Throws BadInput for a file that is unreadable, binary or past its limit.
Skim skim(const ListedFile& file);

/// In any letter case: "profiler" or "profiling", and with `or_profile` also "profile".
bool mentions_profiler(std::string_view text, bool or_profile = false);

/// For a file that could not be read as text: whether its bytes mention a profiler, or cannot be had.
bool may_hold_profiler(const std::string& path);
bool has_line_starting(std::string_view text, std::string_view start);

}  // namespace profsim
