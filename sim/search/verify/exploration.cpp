#include "search/verify/exploration.hpp"

#include <algorithm>

#include "search/counterexamples/weight.hpp"

namespace profsim {

void Exploration::offer(const Violation& violation, const Scenario& scenario) {
  const auto length = [](const Scenario& of) { return std::pair(script_of(of).size(), weight_of(of)); };
  const auto [kept, is_first] = shortest.try_emplace(violation, scenario);
  if (!is_first && length(scenario) < length(kept->second)) kept->second = scenario;
}

void Exploration::add(const Exploration& later) {
  state_count += later.state_count;
  transition_count += later.transition_count;
  job_count += later.job_count;
  closed = closed && later.closed;
  rows.add(later.rows);
  for (const auto& [violation, scenario] : later.shortest) offer(violation, scenario);
  for (const Violation& violation : later.unconfirmed) {
    if (std::ranges::count(unconfirmed, violation) == 0) unconfirmed.push_back(violation);
  }
  std::erase_if(unconfirmed, [this](const Violation& violation) { return shortest.contains(violation); });
}

}  // namespace profsim
