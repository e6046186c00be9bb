#pragma once

#include "findings/finding.hpp"
#include "query/checkpoint_classes.hpp"
#include "query/run_extent.hpp"
#include "result/result.hpp"
#include "world/world.hpp"

namespace profsim {

/// One run of a sweep: the unbroken one, or one from a checkpoint.
struct SweptRun {
  /// `uncounted_steps` came before the run, which counts its own from 0 all the same.
  SweptRun(const Scenario& job, const RunOptions& options, std::int64_t uncounted_steps = 0);

  RunExtent extent;
  Result result;
  Findings findings;
  std::int64_t cost = 0;  ///< in events
  bool jumps;  ///< the trainer sets the step number, so a window can keep its place and lose its warm-up
};

/// The job, resumed from the checkpoint at which the scenario key `key` is `point`.
Scenario resumed_at(Scenario job, std::string_view key, std::int64_t point);

/// Such as "step 3-5, 8-10". Gives the first few, from `first_step` on.
std::string naming_steps(const CapturedSteps& captured, const Scenario& job, std::int64_t first_step = 0);

/// What the resume does, and that in words.
std::pair<ResumeEffect, std::string> compare_runs(const SweptRun& fresh, const SweptRun& resumed,
                                                  const Scenario& job);

ResumeShape shape_of(const SweptRun& fresh, const SweptRun& resumed, const Scenario& job);

}  // namespace profsim
