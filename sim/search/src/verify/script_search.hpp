#pragma once

#include "verify/bounds.hpp"
#include "verify/exploration.hpp"
#include "verify/reduction.hpp"

namespace profsim {

/// One profiler, whose every script is searched.
struct SearchedProfiler {
  ProfilerSpec spec;
  std::optional<ActionPairs> any_action;  ///< in place of the spec's schedule
};

/// Visits, breadth first, every state that any order of calls, phase changes and faults can reach, and lets
/// the job end or raise in each. It carries on past a breach.
Exploration search_scripts(const SearchedProfiler& profiler, const Bounds& bounds, const Subject& subject);

}  // namespace profsim
