#pragma once

#include "job/job.hpp"

namespace profsim {

/// Throws CannotEdit if the patch changes a config or a script that other jobs beside this one are built on.
void require_own_files(const Job& job, const Patch& patch);

}  // namespace profsim
