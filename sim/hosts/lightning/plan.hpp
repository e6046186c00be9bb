#pragma once

#include <optional>
#include <variant>

#include "hosts/lightning/lightning.hpp"

// What Lightning works out from its options and its loaders before a pass. Each step can refuse the job.
namespace profsim::hosts::lightning {

/// The Trainer's options once defaults and `fast_dev_run` are applied. `Schedule::forever` is no limit.
struct TrainerPlan {
  std::int64_t max_epochs = 0;
  std::int64_t max_steps = 0;
  std::int64_t min_epochs = 0;
  std::int64_t min_steps = 0;
  std::int64_t sanity_batches_per_loader = 0;
  PerPhase<BatchLimit> limit;
  BatchLimit val_check_interval = 1.0;
  std::optional<std::int64_t> val_epoch_interval;
  std::int64_t batches_per_update = 1;
  std::vector<std::int64_t> batches_per_update_by_epoch;  ///< if a callback sets it
};

struct EvaluationPlan {
  std::int64_t batch_count = 0;
  std::int64_t sanity_batch_count = 0;
};

struct EpochPlan {
  std::int64_t batch_count = 0;     ///< that really run
  std::int64_t expected_count = 0;  ///< that Lightning expects, which unsized data may fall short of
  bool sees_last_batch = true;      ///< false if the data runs out without warning
  std::int64_t val_batch_interval = 0;
  bool validates_at_last_batch = false;  ///< whatever the interval
};

bool is_zero(const BatchLimit& limit);

Planned<TrainerPlan> plan_trainer(const Spec& spec, const Behaviour& behaviour);
Planned<EvaluationPlan> plan_evaluation(const TrainerPlan& trainer, Phase phase, const Loaders& loaders);
Planned<EpochPlan> plan_epoch(const TrainerPlan& trainer, const Loaders& loaders, bool unsized,
                              const Behaviour& behaviour);

Failure trainer_failure(std::string cause, std::string key);

}  // namespace profsim::hosts::lightning
