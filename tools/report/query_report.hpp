#pragma once

#include <string>

#include "query/suggest.hpp"
#include "query/sweep.hpp"
#include "report/terminal.hpp"

namespace profsim {

std::string suggestion_text(const Job& job, const Suggestion& suggestion, const Palette& palette);
std::string sweep_text(const Job& job, const Sweep& sweep, const Palette& palette);

}  // namespace profsim
