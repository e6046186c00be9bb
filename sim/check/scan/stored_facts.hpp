#pragma once

#include <functional>

#include "job/job.hpp"
#include "scan/settings.hpp"

namespace profsim {

using LoadWith = std::function<Job(const std::vector<std::string>& facts)>;

/// Throws BadSettings for a fact of the settings that overrides what the job's own files say, and so would
/// hide a change to them. `job` was read with all of the facts.
void require_facts_to_agree(const Job& job, const std::vector<Fact>& facts, const LoadWith& load);

}  // namespace profsim
