#pragma once

#include "report/terminal.hpp"
#include "sites/site.hpp"

namespace profsim {

/// Its place, and its answer in a sentence.
std::string site_text(const Site& site, const Palette& palette);

/// For a job that is off or cannot be told: each site's answer, with the findings that the job lacks.
std::string sites_lead(const std::vector<Site>& sites, const Findings& of_job, const Palette& palette);

}  // namespace profsim
