#pragma once

#include "hosts/lightning/plan.hpp"
#include "world/period_skipper.hpp"

namespace profsim::hosts::lightning {

/// The counts that a Trainer keeps between calls, and saves in a checkpoint.
struct FitProgress {
  std::int64_t epoch = 0;
  std::int64_t optimizer_step = 0;
  std::int64_t batches_in_epoch = 0;
  PerPhase<std::int64_t> batch_counts;
  bool inside_epoch = false;  ///< saved as a training batch ended, before any validation that was due
};

/// Lightning's loops, reduced to which batches they run and in what order.
class Trainer {
 public:
  Trainer(const Scenario& scenario, const TrainerPlan& plan, World& world)
      : scenario_(scenario), plan_(plan), world_(world) {}

  void fit(const std::optional<FitProgress>& checkpoint);
  void evaluate(Phase phase);
  [[nodiscard]] const FitProgress& progress() const { return progress_; }
  [[nodiscard]] const FitProgress& progress_at_last_batch() const { return at_last_batch_; }

 private:
  [[nodiscard]] bool has_validation() const;
  [[nodiscard]] bool validates_this_epoch() const;
  [[nodiscard]] bool may_stop_early() const;
  [[nodiscard]] bool stops_epoch() const;
  [[nodiscard]] bool stop_forces_validation() const;
  [[nodiscard]] bool fit_is_done() const;
  [[nodiscard]] std::int64_t batches_toward_validation() const;
  [[nodiscard]] std::int64_t batches_until_validation() const;
  [[nodiscard]] std::int64_t batches_until_step(std::int64_t optimizer_step) const;
  [[nodiscard]] std::int64_t batches_until_stop() const;
  [[nodiscard]] bool validation_is_due(bool at_last_batch) const;

  bool begin_round(PeriodSkipper& periods);
  void begin_call();
  bool restore(const FitProgress& checkpoint);
  bool plan_validation();
  bool plan_training();
  void run_epoch();
  void run_rest_of_epoch();
  void run_restarted_epoch();
  void train(std::int64_t batch_count, bool ends_epoch);
  void validate();
  void run_pass(Phase phase, std::int64_t batch_count, std::int64_t phase_length);

  const Scenario& scenario_;
  Behaviour behaviour_{scenario_.stack.host};
  TrainerPlan plan_;
  World& world_;
  FitProgress progress_;
  FitProgress at_last_batch_;
  std::optional<EpochPlan> epoch_;
  std::optional<EvaluationPlan> validation_;
  std::int64_t sanity_length_ = 0;
  int restore_count_ = 0;
  bool should_stop_ = false;
  bool restarting_ = false;
};

/// The one way in which a profiler that only times things can end the job.
void set_up_callbacks(const Scenario& job, World& world);

}  // namespace profsim::hosts::lightning
