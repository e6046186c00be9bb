#pragma once

#include <optional>
#include <vector>

#include "scenario/scenario.hpp"

namespace profsim {

/// How a search first reached a state.
struct Edge {
  static constexpr std::uint32_t no_parent = ~std::uint32_t{0};

  std::uint32_t parent = no_parent;
  std::optional<Call> call;       ///< none for the job's end, and for a first state
  Phase counter = Phase::sanity;  ///< whose next action was chosen, unless it is sanity
  Action chosen = Action::none;
};

/// The calls and the chosen actions on the way to an edge.
struct Path {
  Path(const std::vector<Edge>& edges, const Edge& last);

  Script script;
  /// Each phase chose its own, and a scenario has one schedule, so the first choice for a step stands.
  std::vector<Action> actions;
};

}  // namespace profsim
