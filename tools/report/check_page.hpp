#pragma once

#include <string>

#include "job/check.hpp"
#include "query/why.hpp"

namespace profsim {

/// One HTML page that loads nothing and runs nothing. It always lists the job's values and their origins.
std::string check_page(const Job& job, const Check& check, const std::vector<Why>& answers, bool strict);

}  // namespace profsim
