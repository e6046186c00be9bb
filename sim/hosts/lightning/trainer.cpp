#include "hosts/lightning/trainer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace profsim::hosts::lightning {
namespace {

Failure division_by_zero(std::string_view option) {
  return trainer_failure(fmt::format("{} is 0, and Lightning divides by it", option),
                         fmt::format("trainer.{}", option));
}

void list_progress(FitProgress& progress, StateList& list) {
  list.flags(progress.inside_epoch);
  list.count(progress.epoch);
  list.count(progress.optimizer_step);
  list.count(progress.batches_in_epoch);
  list.count(progress.batch_counts);
}

}  // namespace

void Trainer::fit(const std::optional<FitProgress>& checkpoint) {
  begin_call();
  if (behaviour_.fit_clears_should_stop) should_stop_ = false;
  if (checkpoint && !restore(*checkpoint)) return;
  if (has_validation() && plan_.sanity_batches_per_loader > 0 && !restarting_ && plan_validation()) {
    sanity_length_ = validation_->sanity_batch_count;
    run_pass(Phase::sanity, sanity_length_, validation_->batch_count + sanity_length_);
  }
  if (plan_training()) {
    if (progress_.inside_epoch && progress_.batches_in_epoch == epoch_->batch_count) {
      ++progress_.epoch;
      progress_.batches_in_epoch = 0;
    }
    for (PeriodSkipper periods(world_); !fit_is_done() && begin_round(periods);) {
      // Older releases forget a stop that came too soon.
      should_stop_ &= behaviour_.epoch_outlasts_early_stop;
      world_.apply(event::EpochBegins{});
      if (!world_.running()) break;
      if (const std::vector<std::int64_t>& factors = plan_.batches_per_update_by_epoch; !factors.empty())
        plan_.batches_per_update = progress_.epoch < std::ssize(factors)
                                       ? factors[static_cast<std::size_t>(progress_.epoch)]
                                       : factors.back();
      std::exchange(restarting_, false) ? run_restarted_epoch() : run_epoch();
      world_.apply(event::EpochEnds{});
      ++progress_.epoch;
    }
  }
  world_.apply(event::CallEnds{});
}

void Trainer::evaluate(Phase phase) {
  begin_call();
  if (const auto plan = accept(plan_evaluation(plan_, phase, scenario_.data[phase]), world_)) {
    run_pass(phase, plan->batch_count, plan->batch_count + (phase == Phase::val ? sanity_length_ : 0));
  }
  world_.apply(event::CallEnds{});
}

bool Trainer::has_validation() const {
  const Loaders& loaders = scenario_.data[Phase::val];
  const bool none = loaders.kind == Loaders::Kind::not_given ||
                    (loaders.batch_counts.size() == 1 && loaders.batch_counts.front() == 0);
  return !none && !is_zero(plan_.limit[Phase::val]);
}

bool Trainer::validates_this_epoch() const {
  return has_validation() && (progress_.epoch + 1) % plan_.val_epoch_interval.value_or(1) == 0;
}

bool Trainer::may_stop_early() const {
  return progress_.epoch >= plan_.min_epochs && progress_.optimizer_step >= plan_.min_steps;
}

bool Trainer::stops_epoch() const {
  return should_stop_ && (may_stop_early() || !behaviour_.epoch_outlasts_early_stop);
}

bool Trainer::stop_forces_validation() const {
  return should_stop_ && (may_stop_early() || !behaviour_.validation_waits_for_minimum);
}

bool Trainer::fit_is_done() const {
  return (should_stop_ && may_stop_early()) || progress_.optimizer_step >= plan_.max_steps ||
         progress_.epoch >= plan_.max_epochs || (epoch_ && epoch_->expected_count == 0);
}

std::int64_t Trainer::batches_toward_validation() const {
  const bool across_epochs = !plan_.val_epoch_interval && !epoch_->validates_at_last_batch;
  return across_epochs ? progress_.batch_counts[Phase::train] : progress_.batches_in_epoch;
}

std::int64_t Trainer::batches_until_validation() const {
  const std::int64_t interval = std::max<std::int64_t>(1, epoch_->val_batch_interval);
  return interval - batches_toward_validation() % interval;
}

std::int64_t Trainer::batches_until_step(std::int64_t optimizer_step) const {
  const std::int64_t steps_left = optimizer_step - progress_.optimizer_step;
  if (steps_left > Schedule::forever / plan_.batches_per_update) return Schedule::forever;
  return steps_left * plan_.batches_per_update - progress_.batches_in_epoch % plan_.batches_per_update;
}

/// Until a stop is asked for, or until one that is waiting next has an effect within this epoch.
std::int64_t Trainer::batches_until_stop() const {
  if (!should_stop_) return world_.batches_through(Phase::train, scenario_.faults.stop_at);
  if (stop_forces_validation()) return 1;
  return progress_.epoch < plan_.min_epochs ? Schedule::forever : batches_until_step(plan_.min_steps);
}

bool Trainer::validation_is_due(bool at_last_batch) const {
  return validates_this_epoch() &&
         (stop_forces_validation() || (at_last_batch && epoch_->validates_at_last_batch) ||
          batches_until_validation() == epoch_->val_batch_interval);
}

bool Trainer::begin_round(PeriodSkipper& periods) {
  return periods.begin_round([this](StateList& list) {
    list.flags(should_stop_, restarting_, validation_.has_value());
    list.same(sanity_length_);
    list.same(std::min<std::int64_t>(progress_.epoch, std::ssize(plan_.batches_per_update_by_epoch)));
    for (const std::int64_t limit : {plan_.min_epochs, plan_.max_epochs}) list.until(progress_.epoch, limit);
    for (const std::int64_t limit : {plan_.min_steps, plan_.max_steps})
      list.until(progress_.optimizer_step, limit);
    list.until(progress_.batches_in_epoch, epoch_->batch_count);
    list.every(progress_.batches_in_epoch, plan_.batches_per_update);
    if (has_validation()) {
      list.every(progress_.epoch + 1, plan_.val_epoch_interval.value_or(1));
      list.every(batches_toward_validation(), epoch_->val_batch_interval);
    }
    list_progress(progress_, list);
    list_progress(at_last_batch_, list);
  });
}

void Trainer::begin_call() {
  world_.apply(event::CallBegins{});
  set_up_callbacks(scenario_, world_);
}

bool Trainer::restore(const FitProgress& checkpoint) {
  if (checkpoint.epoch > plan_.max_epochs) {
    world_.apply(trainer_failure(fmt::format("the checkpoint is from epoch {}, past max_epochs, {}",
                                             checkpoint.epoch, plan_.max_epochs),
                                 checkpoint.inside_epoch ? "resume_step" : "resume_epoch"));
    return false;
  }
  if (checkpoint.inside_epoch &&
      (!behaviour_.restart_skips_finished_validation || restore_count_ > 0 || scenario_.train_unsized)) {
    world_.apply(
        Unknown{Unknown::Kind::not_modelled,
                "a checkpoint from inside an epoch is only modelled for a Trainer's first resume, with "
                "sized data, on a recent release of Lightning",
                "resume_step"});
    return false;
  }
  if (!plan_.batches_per_update_by_epoch.empty() &&
      (checkpoint.inside_epoch || plan_.max_steps != Schedule::forever)) {
    world_.apply(Unknown{Unknown::Kind::not_modelled,
                         "a resume inside an epoch, or with max_steps set, is not modelled beside a "
                         "GradientAccumulationScheduler",
                         "trainer.accumulation_by_epoch"});
    return false;
  }
  progress_ = checkpoint;
  ++restore_count_;
  // With max_steps set, Lightning takes every checkpoint for one saved in the middle of an epoch.
  restarting_ = checkpoint.inside_epoch || plan_.max_steps != Schedule::forever;
  world_.apply(event::Resume{checkpoint.batch_counts});
  return true;
}

bool Trainer::plan_validation() {
  if (!validation_)
    validation_ = accept(plan_evaluation(plan_, Phase::val, scenario_.data[Phase::val]), world_);
  if (validation_ && behaviour_.sizes_loaders_first) sanity_length_ = validation_->sanity_batch_count;
  return validation_.has_value();
}

bool Trainer::plan_training() {
  // Newer releases size their loaders before they look at whether there is anything to do.
  const bool eager = behaviour_.sizes_loaders_first;
  if (is_zero(plan_.limit[Phase::train]) || (!eager && fit_is_done())) return false;
  epoch_ =
      accept(plan_epoch(plan_, scenario_.data[Phase::train], scenario_.train_unsized, behaviour_), world_);
  if (!epoch_ || (eager && fit_is_done())) return false;
  if (plan_.batches_per_update == 0) world_.apply(division_by_zero("accumulate_grad_batches"));
  if (has_validation() && plan_.val_epoch_interval == 0)
    world_.apply(division_by_zero("check_val_every_n_epoch"));
  if (!world_.running()) return false;
  return !(eager ? validates_this_epoch() : has_validation()) || plan_validation();
}

void Trainer::run_epoch() {
  progress_.batches_in_epoch = 0;
  run_rest_of_epoch();
}

void Trainer::run_rest_of_epoch() {
  PeriodSkipper periods(world_);
  while (!stops_epoch() && progress_.optimizer_step < plan_.max_steps &&
         progress_.batches_in_epoch < epoch_->batch_count && begin_round(periods)) {
    const std::int64_t left = epoch_->batch_count - progress_.batches_in_epoch;
    const std::int64_t count = std::min({left, batches_until_step(plan_.max_steps), batches_until_stop(),
                                         validates_this_epoch() ? batches_until_validation() : left});
    train(count, count == left && epoch_->sees_last_batch);
  }
}

void Trainer::run_restarted_epoch() {
  // A validation that was due when the checkpoint was saved is skipped.
  if (std::exchange(progress_.inside_epoch, false)) return run_rest_of_epoch();
  // The checkpoint's epoch had ended, but Lightning goes back into it with its old count of batches.
  const bool untouched = progress_.batches_in_epoch == 0;
  const bool was_validated = !has_validation() || plan_.val_epoch_interval == 1;
  if (!behaviour_.restart_reenters_finished_epoch && !untouched && was_validated) return;
  const bool runs_on = !untouched && !validation_is_due(true);
  if (!behaviour_.restart_skips_finished_validation || restore_count_ > 1 ||
      (runs_on && scenario_.train_unsized)) {
    return world_.apply(
        Unknown{Unknown::Kind::not_modelled,
                "with max_steps set, a resumed fit starts from leftover counters that are only "
                "modelled for a Trainer's first resume, with sized data, on a recent release of Lightning",
                "resume_epoch"});
  }
  if (untouched) return run_epoch();
  if (runs_on) train(1, true);
}

void Trainer::train(std::int64_t batch_count, bool ends_epoch) {
  const Place first{progress_.epoch, progress_.batches_in_epoch, progress_.optimizer_step,
                    plan_.batches_per_update};
  const Place next = first.after(batch_count);
  should_stop_ |= world_.batches_through(Phase::train, scenario_.faults.stop_at) <= batch_count;
  world_.apply(event::Locate{Phase::train, first});
  world_.apply(event::TrainerBatches{Phase::train, batch_count, epoch_->expected_count});

  const bool flushes_gradients = ends_epoch && next.batch_index % plan_.batches_per_update != 0;
  progress_.optimizer_step = next.optimizer_step + (flushes_gradients ? 1 : 0);
  progress_.batches_in_epoch = next.batch_index;
  progress_.batch_counts[Phase::train] += batch_count;
  at_last_batch_ = progress_;
  at_last_batch_.inside_epoch = true;
  if (validates_this_epoch() && epoch_->val_batch_interval == 0 && !stop_forces_validation()) {
    world_.apply(division_by_zero("val_check_interval"));
  }
  if (validation_is_due(ends_epoch)) validate();
}

void Trainer::validate() {
  if (!world_.running() || !plan_validation()) return;
  run_pass(Phase::val, validation_->batch_count, validation_->batch_count + sanity_length_);
  progress_.batch_counts[Phase::val] += validation_->batch_count;
}

void Trainer::run_pass(Phase phase, std::int64_t batch_count, std::int64_t phase_length) {
  should_stop_ |= world_.batches_through(phase, scenario_.faults.stop_at) <= batch_count;
  world_.apply(event::Locate{phase, {progress_.epoch, 0, progress_.optimizer_step}});
  world_.apply(event::TrainerBatches{phase, batch_count, phase_length});
}

}  // namespace profsim::hosts::lightning
