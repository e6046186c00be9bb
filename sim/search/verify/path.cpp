#include "search/verify/path.hpp"

#include <algorithm>

namespace profsim {

Path::Path(const std::vector<Edge>& edges, const Edge& last) {
  std::vector<Edge> taken{last};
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

}  // namespace profsim
