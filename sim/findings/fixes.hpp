#pragma once

#include "findings/finding.hpp"
#include "hosts/dialect.hpp"
#include "result/result.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

/// Fills in each finding's help, and its fix if a remedy, when simulated, cures it. Only a change
/// that the dialect can spell is offered.
void offer_fixes(const Scenario& scenario, const Result& result, Findings& findings,
                 const Dialect& dialect = scenario_dialect());

/// The `--set` values that turn the one job into the other.
std::vector<std::string> settings_for(const Scenario& before, const Scenario& after);

}  // namespace profsim
