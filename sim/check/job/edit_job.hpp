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

}  // namespace profsim
