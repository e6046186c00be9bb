#pragma once

#include <optional>
#include <vector>

#include "search/verify/kept_steps.hpp"

namespace profsim {

/// How a search first reached a state.
struct Edge {
  static constexpr std::uint32_t no_parent = ~std::uint32_t{0};

  std::uint32_t parent = no_parent;
  std::optional<Call> call;       ///< none for the job's end, and for a first state
  Phase counter = Phase::sanity;  ///< that the step moved, where a search has a choice there; else sanity
  Action chosen = Action::none;
  bool returns = false;  ///< to a kept step
};

/// The calls and the chosen actions on the way to an edge.
struct Path {
  Path(const std::vector<Edge>& edges, const Edge& last);

  /// The script, with each leap between kept steps as a repeat of the steps that it stands for.
  [[nodiscard]] Script script_through(const KeptSteps& kept, const ScheduleOracle& oracle) const;

  std::vector<Edge> taken;
  Script script;
  /// Each phase chose its own, and a scenario has one schedule, so the first choice for a step stands.
  std::vector<Action> actions;
};

}  // namespace profsim
