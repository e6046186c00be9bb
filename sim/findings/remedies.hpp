#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "findings/finding.hpp"
#include "result/result.hpp"
#include "scenario/scenario.hpp"

namespace profsim {

/// A change that may cure a finding. It is only offered once a simulation shows that it does.
struct Remedy {
  std::string_view advice;
  /// Leaves the scenario as it is where the remedy does not apply.
  void (*apply)(Scenario& scenario, const Result& result);
};

/// The remedies worth trying, least intrusive first.
std::vector<Remedy> remedies_for(Code code, const Result& result);

/// Those to try in their place, for a finding about a host or under a host with schedule keys of its own.
std::optional<std::vector<Remedy>> host_remedies_for(Code code, const Scenario& scenario,
                                                     const Result& result);

}  // namespace profsim
