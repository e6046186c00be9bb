#pragma once

#include <functional>
#include <vector>

#include "scenario/scenario.hpp"

// RapidCheck's shrinking. Each result passes `still_fails`, and no smaller neighbour of it does.
namespace profsim {

/// Drops options, calls and faults, and lowers numbers singly and in pairs.
Scenario shrink_scenario(const Scenario& scenario, const std::function<bool(const Scenario&)>& still_fails);

using Numbers = std::vector<std::int64_t>;

/// Lowers each number towards its counterpart in `least`.
Numbers shrink_numbers(const Numbers& numbers, const Numbers& least,
                       const std::function<bool(const Numbers&)>& still_fails);

}  // namespace profsim
