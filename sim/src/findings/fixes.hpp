#pragma once

#include "findings/finding.hpp"
#include "result/result.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

/// Fills in each finding's help, and its fix if a remedy, when simulated, cures it.
void offer_fixes(const Scenario& scenario, const Result& result, Findings& findings);

}  // namespace profsim
