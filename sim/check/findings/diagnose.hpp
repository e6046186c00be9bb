#pragma once

#include "findings/finding.hpp"
#include "result/result.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

/// What a user should know about the result: at most one finding for each code, errors first, with no help
/// yet.
Findings diagnose(const Scenario& scenario, const Result& result);

}  // namespace profsim
