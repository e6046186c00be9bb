#include "verify/exploration.hpp"

#include <algorithm>

#include "finds/weight.hpp"

namespace profsim {

void Exploration::offer(const Breach& breach, const Scenario& scenario) {
  const auto length = [](const Scenario& of) { return std::pair(of.script.size(), weight_of(of)); };
  const auto [kept, is_first] = shortest.try_emplace(breach, scenario);
  if (!is_first && length(scenario) < length(kept->second)) kept->second = scenario;
}

void Exploration::add(const Exploration& later) {
  state_count += later.state_count;
  transition_count += later.transition_count;
  job_count += later.job_count;
  closed = closed && later.closed;
  rows.add(later.rows);
  for (const auto& [breach, scenario] : later.shortest) offer(breach, scenario);
  for (const Breach& breach : later.unconfirmed) {
    if (std::ranges::count(unconfirmed, breach) == 0) unconfirmed.push_back(breach);
  }
  std::erase_if(unconfirmed, [this](const Breach& breach) { return shortest.contains(breach); });
}

}  // namespace profsim
