#pragma once

#include "job/job.hpp"

// What a report quotes of the user's files. A line may also hold a secret, so it is only what the answer
// needs.
namespace profsim {

/// For Python, the code of that line. For other files, the key or flag there, with its value if the job's
/// scenario holds that. Nothing if it cannot be had.
std::string source_line(const Job& job, const Position& position);

/// Lines of a program's patch, with only those strings that the patch brings in.
std::string shown_new_code(const Patch& patch, std::string_view lines);

/// A notebook keeps each line of a cell as one JSON string. Any other file's line is returned as it is.
std::string code_in(const std::string& file, std::string_view line);

}  // namespace profsim
