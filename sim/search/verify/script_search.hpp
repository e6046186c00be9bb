#pragma once

#include "search/verify/bounds.hpp"
#include "search/verify/exploration.hpp"
#include "search/verify/reduction.hpp"

namespace profsim {

/// One profiler, whose every script is searched.
struct SearchedProfiler {
  ProfilerSpec spec;
  std::optional<ActionPairs> any_action;  ///< in place of the spec's schedule
  bool keeps_few = false;                 ///< only `KeptSteps` are visited, so the numbers may be of any size
  Version torch = Stack{}.torch;
};

Scenario empty_script(const SearchedProfiler& profiler);

/// Visits, breadth first, every state that any order of calls, phase changes and faults can reach, and lets
/// the job end or raise in each. It carries on past a violation.
Exploration search_scripts(const SearchedProfiler& profiler, const Bounds& bounds, const Subject& subject);

}  // namespace profsim
