#pragma once

#include <string>

#include "job/check.hpp"
#include "report/terminal.hpp"

namespace profsim {

/// The report for people, within 80 columns but for paths and other words that cannot be broken.
std::string check_text(const Job& job, const Check& check, const Palette& palette);

/// Each value of the job, with where it came from.
std::string origins_text(const Job& job, const Palette& palette);

/// One GitHub Actions annotation for each cause.
std::string check_annotations(const Job& job, const Check& check);

}  // namespace profsim
