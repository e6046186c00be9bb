#pragma once

#include "findings/fixes.hpp"
#include "job/job.hpp"

namespace profsim {

/// Changes the job's own files, in memory, from `before` into `after`, and reads them back. `object_key` is
/// the profiler that the two scenarios follow. Throws CannotEdit.
EditedJob edit_job(const Job& job, const Scenario& before, const Scenario& after,
                   const std::string& object_key);

/// The job that the patched files hold. Throws BadInput.
Job read_back(const Job& job, const Patch& patch);

/// Adds `paste`, `arguments` and `gives_up` to a map of the JSON result.
void describe_patch(const Patch& patch, Node& map);

/// The text of that line of one of the job's files, or nothing if it cannot be had.
std::string source_line(const Job& job, const Position& position);

/// A notebook keeps each line of a cell as one JSON string. Any other file's line is returned as it is.
std::string code_in(const std::string& file, std::string_view line);

}  // namespace profsim
