#pragma once

#include <string>

#include "result/result.hpp"

namespace profsim {

/// The page's section with one bar for each phase. Empty if no batch ran.
std::string page_timeline(const Result& result);

}  // namespace profsim
