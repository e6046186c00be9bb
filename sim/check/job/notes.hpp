#pragma once

#include "job/job.hpp"
#include "result/result.hpp"

namespace profsim {

/// What is true and worth knowing about the job, though nothing is wrong.
std::vector<std::string> notes_on(const Job& job, const Result& result);

/// How the host's model was checked, and which releases the answer is for.
std::string describe_basis(const Job& job);

}  // namespace profsim
