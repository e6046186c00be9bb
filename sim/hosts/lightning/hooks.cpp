#include "hosts/lightning/hooks.hpp"

#include "hosts/lightning/trainer.hpp"

namespace profsim::hosts::lightning {
namespace {

struct StageHooks {
  std::string_view start, epoch_start, batch_start, batch_end, epoch_end, end;
};

StageHooks stage_hooks(Phase phase) {
  if (phase == Phase::test) {
    return {"on_test_start",     "on_test_epoch_start", "on_test_batch_start",
            "on_test_batch_end", "on_test_epoch_end",   "on_test_end"};
  }
  if (phase == Phase::predict) {
    return {"on_predict_start",     "on_predict_epoch_start", "on_predict_batch_start",
            "on_predict_batch_end", "on_predict_epoch_end",   "on_predict_end"};
  }
  return {"on_validation_start",     "on_validation_epoch_start", "on_validation_batch_start",
          "on_validation_batch_end", "on_validation_epoch_end",   "on_validation_end"};
}

std::string_view batch_name(Phase phase) {
  if (phase == Phase::test) return "batch:test";
  if (phase == Phase::predict) return "batch:predict";
  return phase == Phase::sanity ? "batch:sanity" : "batch:val";
}

HookOrder evaluation_hooks(Phase phase, std::int64_t batch_count) {
  const StageHooks on = stage_hooks(phase);
  HookOrder order;
  if (phase == Phase::sanity) append_hooks(order, {"on_sanity_check_start"});
  append_hooks(order, {on.start, on.epoch_start});
  append_rounds(order, batch_count, {{on.batch_start}, {batch_name(phase)}, {on.batch_end}});
  append_hooks(order, {on.epoch_end, on.end});
  if (phase == Phase::sanity) append_hooks(order, {"on_sanity_check_end"});
  return order;
}

HookOrder training_batch_hooks(bool begins_update, bool ends_update) {
  HookOrder order;
  append_hooks(order, {"on_train_batch_start", "batch:train"});
  if (begins_update) append_hooks(order, {"on_before_zero_grad"});
  append_hooks(order, {"on_before_backward", "on_after_backward"});
  if (ends_update) append_hooks(order, {"on_before_optimizer_step", "update"});
  append_hooks(order, {"on_train_batch_end"});
  return order;
}

/// Batches of one accumulation.
HookOrder accumulation_hooks(std::int64_t batch_count, bool begins_update, bool ends_update) {
  HookOrder order;
  append_rounds(order, std::min<std::int64_t>(batch_count, 1),
                training_batch_hooks(begins_update, ends_update && batch_count == 1));
  append_rounds(order, batch_count - 2, training_batch_hooks(false, false));
  if (batch_count > 1) append_rounds(order, 1, training_batch_hooks(false, ends_update));
  return order;
}

/// Turns the passes that the simulated trainer runs into hooks.
class HookWriter final : public Observer {
 public:
  void located(BatchId batch, const Place& place) override {
    if (batch.phase != Phase::train) return;
    end_stretch(place.optimizer_step);
    if (!first_) append_hooks(order_, {"on_train_start"});
    if (first_ && first_->epoch != place.epoch) end_epoch();
    first_ = place;
  }
  void batches_ran(const BatchRun& run) override {
    (run.span.phase == Phase::train ? train_count_ : pass_count_) += run.span.count;
    if (run.span.phase != Phase::train) pass_phase_ = run.span.phase;
  }
  void failed(const Failure& failure) override { outcome = failure; }
  void gave_up(const Unknown& unknown) override { outcome = unknown; }

  Planned<HookOrder> finish(bool fits, std::int64_t optimizer_step) {
    if (!std::holds_alternative<HookOrder>(outcome)) return outcome;
    end_stretch(optimizer_step);
    if (first_) end_epoch();
    if (first_) append_hooks(order_, {"on_train_end"});
    if (order_.size() > most_hook_entries)
      return Unknown{Unknown::Kind::not_modelled,
                     "the run is too long and uneven for its callbacks to be followed"};
    HookOrder whole{{"setup"}};
    if (fits) append_hooks(whole, {"on_fit_start"});
    append_rounds(whole, 1, std::move(order_));
    if (fits) append_hooks(whole, {"on_fit_end"});
    append_hooks(whole, {"teardown"});
    return whole;
  }

  Planned<HookOrder> outcome;

 private:
  /// A stretch is some training batches, and the evaluation after them if there is one.
  void end_stretch(std::int64_t optimizer_step) {
    HookOrder stretch;
    if (const std::int64_t count = std::exchange(train_count_, 0); count > 0) {
      const std::int64_t size = first_->batches_per_update;
      const std::int64_t owed = (size - first_->batch_index % size) % size;
      const std::int64_t head = std::min(count, owed);
      const std::int64_t tail = (count - head) % size;
      const bool flushes = optimizer_step > first_->after(count).optimizer_step;
      append_rounds(stretch, 1, accumulation_hooks(head, false, head == owed || flushes));
      append_rounds(stretch, (count - head) / size, accumulation_hooks(size, true, true));
      append_rounds(stretch, 1, accumulation_hooks(tail, true, flushes));
    }
    if (pass_count_ > 0)
      append_rounds(stretch, 1, evaluation_hooks(pass_phase_, std::exchange(pass_count_, 0)));
    append_rounds(first_ ? epoch_ : order_, 1, std::move(stretch));
  }

  void end_epoch() {
    epoch_.insert(epoch_.begin(), {"on_train_epoch_start"});
    append_hooks(epoch_, {"on_train_epoch_end", "epoch"});
    append_rounds(order_, 1, std::exchange(epoch_, {}));
  }

  HookOrder order_;
  HookOrder epoch_;
  std::optional<Place> first_;  // of the stretch's training batches
  std::int64_t train_count_ = 0;
  Phase pass_phase_ = Phase::val;
  std::int64_t pass_count_ = 0;
};

}  // namespace

Planned<HookOrder> hook_order(const Scenario& scenario) {
  constexpr std::int64_t budget = 200'000;
  Scenario unprofiled = scenario;
  unprofiled.profiler = {.kind = ProfilerKind::simple};
  HookWriter writer;
  const std::array<Observer*, 1> observers{&writer};
  World world(unprofiled, observers, {.budget = budget});
  const std::optional<TrainerPlan> plan =
      accept(plan_trainer(spec_of(scenario), Behaviour{scenario.stack.host}), world);
  if (!plan || spec_of(scenario).calls.empty()) return writer.outcome;
  Trainer trainer(unprofiled, *plan, world);
  switch (spec_of(scenario).calls.front()) {
    case TrainerCall::fit: trainer.fit(std::nullopt); break;
    case TrainerCall::validate: trainer.evaluate(Phase::val); break;
    case TrainerCall::test: trainer.evaluate(Phase::test); break;
    case TrainerCall::predict: trainer.evaluate(Phase::predict); break;
  }
  return writer.finish(spec_of(scenario).calls.front() == TrainerCall::fit,
                       trainer.progress().optimizer_step);
}

}  // namespace profsim::hosts::lightning
