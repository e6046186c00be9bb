#pragma once

#include "findings/finding.hpp"
#include "job/job.hpp"
#include "result/result.hpp"

namespace profsim {

/// The findings with their help and fixes. Each of a script's profiler objects is diagnosed by itself.
Findings diagnose_job(const Job& job, const Result& result);

}  // namespace profsim
