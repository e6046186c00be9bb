#include "hosts/lightning/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "document/spelling.hpp"

namespace profsim::hosts::lightning {
namespace {

std::string limit_name(Phase phase) { return fmt::format("limit_{}_batches", name(phase)); }

Failure option_failure(std::string_view option, std::string_view rule) {
  return trainer_failure(fmt::format("{} {}", option, rule), fmt::format("trainer.{}", option));
}

/// Empty for a value that Lightning refuses.
std::optional<BatchLimit> normal_limit(const std::optional<BatchLimit>& given) {
  const BatchLimit limit = given.value_or(1.0);
  const double value = as_double(limit);
  if (value >= 0 && value <= 1) return limit;
  if (value > 1 && value == std::floor(value)) return static_cast<std::int64_t>(value);
  return std::nullopt;
}

std::int64_t limited(std::int64_t length, const BatchLimit& limit) {
  if (const auto* count = std::get_if<std::int64_t>(&limit)) return std::min(length, *count);
  return static_cast<std::int64_t>(static_cast<double>(length) * std::get<double>(limit));
}

Failure empty_fraction(Phase phase, std::int64_t length, const BatchLimit& limit) {
  return option_failure(limit_name(phase),
                        fmt::format("is {}, which leaves none of the loader's {}", std::get<double>(limit),
                                    counted(length, "batch", "batches")));
}

Unknown missing_length(Phase phase) {
  return {Unknown::Kind::missing_fact,
          fmt::format("how many batches the {} loader has on each rank", name(phase)),
          fmt::format("data.{}", name(phase))};
}

Failure missing_loader(Phase phase) {
  return trainer_failure(fmt::format("there is no {} loader", name(phase)),
                         fmt::format("data.{}", name(phase)));
}

}  // namespace

Failure trainer_failure(std::string cause, std::string key) {
  return {JobError::invalid_trainer, std::move(cause), std::move(key)};
}

bool is_zero(const BatchLimit& limit) {
  return std::visit([](auto held) { return held == 0; }, limit);
}

Planned<TrainerPlan> plan_trainer(const Spec& spec, const Behaviour& behaviour) {
  constexpr std::int64_t default_epoch_count = 1000;
  constexpr std::string_view limit_rule = "must be a share from 0.0 to 1.0, or a whole number of batches";
  if (spec.max_epochs.value_or(0) < -1) return option_failure("max_epochs", "must be -1 or more");
  if (spec.max_steps < -1) return option_failure("max_steps", "must be -1 or more");
  if (spec.fast_dev_run < 0) return option_failure("fast_dev_run", "must be 0 or more");
  if (!spec.check_val_every_n_epoch && !behaviour.validates_across_epochs) {
    return option_failure("check_val_every_n_epoch", "must be a whole number in this release of Lightning");
  }
  if (!spec.check_val_every_n_epoch && spec.val_check_interval &&
      std::holds_alternative<double>(*spec.val_check_interval)) {
    return option_failure("val_check_interval",
                          "must be a whole number when check_val_every_n_epoch is None");
  }

  TrainerPlan plan;
  plan.batches_per_update = std::abs(spec.accumulate_grad_batches);
  if (spec.accumulate_grad_batches == 1) plan.batches_per_update_by_epoch = spec.accumulation_by_epoch;
  plan.min_epochs = spec.min_epochs.value_or(spec.min_steps ? 1 : 0);
  plan.min_steps = spec.min_steps.value_or(0);
  if (spec.fast_dev_run > 0) {
    plan.max_epochs = 1;
    plan.max_steps = spec.fast_dev_run;
    plan.limit.values.fill(spec.fast_dev_run);
    plan.val_epoch_interval = 1;
    return plan;
  }
  const auto or_forever = [](std::int64_t limit) { return limit == -1 ? Schedule::forever : limit; };
  plan.max_epochs = or_forever(spec.max_epochs.value_or(spec.max_steps == -1 ? default_epoch_count : -1));
  plan.max_steps = or_forever(spec.max_steps);
  plan.sanity_batches_per_loader = or_forever(spec.num_sanity_val_steps);
  plan.val_epoch_interval = spec.check_val_every_n_epoch;
  for (const Phase phase : data_phases) {
    const std::optional<BatchLimit> limit = normal_limit(spec.limit_batches[phase]);
    if (!limit) return option_failure(limit_name(phase), limit_rule);
    plan.limit[phase] = *limit;
  }
  const std::optional<BatchLimit> interval = normal_limit(spec.val_check_interval);
  if (!interval) return option_failure("val_check_interval", limit_rule);
  plan.val_check_interval = *interval;
  return plan;
}

Planned<EvaluationPlan> plan_evaluation(const TrainerPlan& trainer, Phase phase, const Loaders& loaders) {
  const BatchLimit& limit = trainer.limit[phase];
  EvaluationPlan plan;
  if (is_zero(limit)) return plan;
  if (loaders.kind != Loaders::Kind::known) return missing_length(phase);
  for (const std::int64_t length : loaders.batch_counts) {
    if (length == 0) return missing_loader(phase);
    const std::int64_t count = limited(length, limit);
    if (count == 0) return empty_fraction(phase, length, limit);
    plan.batch_count += count;
    plan.sanity_batch_count += std::min(count, trainer.sanity_batches_per_loader);
  }
  return plan;
}

Planned<EpochPlan> plan_epoch(const TrainerPlan& trainer, const Loaders& loaders, bool unsized,
                              const Behaviour& behaviour) {
  const BatchLimit& limit = trainer.limit[Phase::train];
  if (loaders.kind != Loaders::Kind::known) return missing_length(Phase::train);
  const auto& lengths = loaders.batch_counts;
  if (lengths.empty() || std::ranges::min(lengths) == 0) return missing_loader(Phase::train);
  // Several training loaders run side by side, and the shorter ones start again.
  const std::int64_t length = std::ranges::max(lengths);
  const auto* count_limit = std::get_if<std::int64_t>(&limit);
  if (unsized && count_limit == nullptr && std::get<double>(limit) != 1.0) {
    return option_failure("limit_train_batches", "must be 1.0 or a whole number for data with no length");
  }
  if (behaviour.empty_train_fraction_fails && limited(std::ranges::min(lengths), limit) == 0) {
    return empty_fraction(Phase::train, std::ranges::min(lengths), limit);
  }

  EpochPlan plan;
  plan.batch_count = limited(length, limit);
  plan.expected_count = plan.batch_count;
  if (unsized) plan.expected_count = count_limit != nullptr ? *count_limit : Schedule::forever;
  plan.sees_last_batch = plan.expected_count == plan.batch_count ||
                         plan.expected_count == Schedule::forever || behaviour.looks_ahead_despite_limit;

  if (const auto* interval = std::get_if<std::int64_t>(&trainer.val_check_interval)) {
    const bool unchecked = !trainer.val_epoch_interval || (behaviour.interval_unchecked_without_validation &&
                                                           is_zero(trainer.limit[Phase::val]));
    if (*interval > plan.expected_count && !unchecked) {
      return option_failure("val_check_interval",
                            fmt::format("is {}, but an epoch has only {}", *interval,
                                        counted(plan.expected_count, "batch", "batches")));
    }
    plan.val_batch_interval = *interval;
  } else if (unsized && (count_limit == nullptr || !behaviour.limit_gives_a_length)) {
    if (std::get<double>(trainer.val_check_interval) != 1.0) {
      return option_failure("val_check_interval", "must be 1.0 or a whole number for data with no length");
    }
    plan.val_batch_interval = plan.expected_count;
    plan.validates_at_last_batch = plan.sees_last_batch;
  } else {
    plan.val_batch_interval =
        std::max<std::int64_t>(1, limited(plan.expected_count, trainer.val_check_interval));
  }
  return plan;
}

}  // namespace profsim::hosts::lightning
