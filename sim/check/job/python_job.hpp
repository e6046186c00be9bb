#pragma once

#include "job/job.hpp"

namespace profsim {

/// The job of a Python program or notebook. Any other sources are scenario files that are laid over it.
Job load_python_job(const std::vector<Source>& sources, const std::vector<std::string>& settings,
                    const Launch& launch);

}  // namespace profsim
