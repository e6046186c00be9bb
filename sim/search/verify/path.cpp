#include "search/verify/path.hpp"

#include <algorithm>

namespace profsim {

Path::Path(const std::vector<Edge>& edges, const Edge& last) : taken{last} {
  while (taken.back().parent != Edge::no_parent) taken.push_back(edges[taken.back().parent]);
  std::ranges::reverse(taken);
  actions.push_back(taken.front().chosen);
  PerPhase<std::size_t> steps;
  for (const Edge& edge : taken) {
    if (edge.call) script.push_back(*edge.call);
    if (edge.counter != Phase::sanity && ++steps[edge.counter] == actions.size())
      actions.push_back(edge.chosen);
  }
}

Script Path::script_through(const KeptSteps& kept, const ScheduleOracle& oracle) const {
  Script calls;
  PerPhase<std::int64_t> steps;
  std::map<std::pair<Phase, std::int64_t>, std::size_t> leaps;  // the entry that last led a counter to a step
  for (const Edge& edge : taken) {
    if (edge.call) calls.push_back(*edge.call);
    if (edge.counter == Phase::sanity || &edge == &taken.back()) continue;
    const std::int64_t reached = steps[edge.counter] + 1;
    const std::int64_t step = steps[edge.counter] = kept[kept.index_for(reached, edge.returns)];
    const auto leap = leaps.find({edge.counter, step});
    if (step > reached) {
      leaps[{edge.counter, step}] = calls.size();
      // A batch inside a window would be held. Elsewhere it lets the repeat be fast-forwarded.
      const bool in_window =
          records(oracle.at(step).action) && oracle.at(step).cycle == oracle.at(reached).cycle;
      calls.emplace_back(
          script::Repeat{step - reached, in_window ? Script{Call::step} : Script{Call::batch, Call::step}});
    } else if (step < reached && leap != leaps.end()) {
      std::int64_t& count = std::get<script::Repeat>(calls[leap->second].value).count;
      count = std::max<std::int64_t>(count - (reached - step), 0);
    }
  }
  return calls;
}

}  // namespace profsim
