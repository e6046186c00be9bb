#pragma once

#include "job/job.hpp"

namespace profsim {

/// The job of a Python program or notebook. Any other sources are scenario files that are laid over it.
Job load_python_job(const std::vector<Source>& sources, const std::vector<std::string>& settings,
                    const Launch& launch);

/// The calls of one site's profiler as a job, and what else the reader saw of it.
struct SiteJob {
  Job job;
  Node seen;
};

/// The program is the site's own file.
SiteJob load_site_job(const Source& program, const std::vector<std::string>& settings, const Launch& launch,
                      const Node& order);

}  // namespace profsim
