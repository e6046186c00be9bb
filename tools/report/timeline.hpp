#pragma once

#include <string>

#include "report/terminal.hpp"
#include "result/result.hpp"

namespace profsim {

/// One mark a batch for each short phase, and one row for each long one. Empty if no batch ran.
std::string draw_timeline(const Result& result, const Palette& palette);

}  // namespace profsim
