#pragma once

#include <memory>

#include "world/lightning_policy.hpp"
#include "world/safe_adapter.hpp"
#include "world/torch_policy.hpp"

namespace profsim {

/// What may drive one profiler object. Its `ProfilerType` picks one.
struct Policies {
  /// Keeps all three by reference. The job's `profiler` holds this object's arguments.
  Policies(Stage& stage, const Scenario& job, const Schedule& schedule)
      : profile(stage, job),
        torch(job, schedule, profile),
        lightning(stage, profile),
        safe(stage, job, schedule) {}

  TorchProfile profile;
  // These are held by name so that the world's loops can inline them, and `verify` can pack their states.
  TorchPolicy torch;
  LightningPolicy lightning;
  SafeAdapter safe;
  std::unique_ptr<Policy> other;  ///< any kind that needs neither puts its own here
};

}  // namespace profsim
