#include "hosts/hosts.hpp"
#include "hosts/lightning_trainer.hpp"

namespace profsim {
namespace {

/// Keeps what ended the run that made the checkpoint.
struct EarlierRun final : Observer {
  void failed(const Failure& failure) override { outcome = failure; }
  void gave_up(const Unknown& unknown) override { outcome = unknown; }

  Planned<FitProgress> outcome;
};

/// The progress after a `fit` of `resume_epoch` epochs, or as its update number `resume_step` ends, with the
/// same options and no profiler.
Planned<FitProgress> make_checkpoint(const Scenario& resumed, std::int64_t budget) {
  Scenario earlier = resumed;
  earlier.profiler = {.kind = ProfilerKind::simple};
  earlier.trainer.max_epochs = resumed.resume_epoch;
  if (resumed.resume_step > 0) earlier.trainer.max_steps = resumed.resume_step;
  earlier.train_unsized = false;
  earlier.faults = {};
  EarlierRun run;
  const std::array<Observer*, 1> observers{&run};
  World world(earlier, observers, {.budget = budget});
  if (const auto plan = accept(plan_trainer(earlier.trainer, world.behaviour()), world)) {
    LightningTrainer trainer(earlier, *plan, world);
    trainer.fit(std::nullopt);
    if (world.running())
      run.outcome = resumed.resume_step > 0 ? trainer.progress_at_last_batch() : trainer.progress();
  }
  return run.outcome;
}

}  // namespace

void run_lightning_host(const Scenario& scenario, World& world) {
  const std::optional<TrainerPlan> plan = accept(plan_trainer(scenario.trainer, world.behaviour()), world);
  if (!plan) return;
  LightningTrainer trainer(scenario, *plan, world);
  std::optional<FitProgress> checkpoint;
  for (const TrainerCall call : scenario.calls) {
    if (world.running() && call == TrainerCall::fit && (scenario.resume_epoch || scenario.resume_step > 0) &&
        !checkpoint) {
      checkpoint = accept(make_checkpoint(scenario, world.budget_left()), world);
    }
    if (!world.running()) return;
    switch (call) {
      case TrainerCall::fit: trainer.fit(checkpoint); break;
      case TrainerCall::validate: trainer.evaluate(Phase::val); break;
      case TrainerCall::test: trainer.evaluate(Phase::test); break;
      case TrainerCall::predict: trainer.evaluate(Phase::predict); break;
    }
  }
}

}  // namespace profsim
