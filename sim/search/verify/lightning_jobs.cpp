#include "search/verify/lightning_jobs.hpp"

#include "result/simulate.hpp"

namespace profsim {
namespace {

struct BatchCounter final : Observer {
  void batches_ran(const BatchRun& run) override { counts[run.span.phase] += run.span.count; }

  PerPhase<std::int64_t> counts;
};

/// Each level tries every value of a few keys, and passes the job down.
class LightningJobs {
 public:
  LightningJobs(const ProfilerSpec& profiler, const Bounds& bounds, const Subject& subject)
      : bounds_(bounds), subject_(subject), job_{.host = Host::lightning, .profiler = profiler} {}

  Exploration run() {
    for (std::int64_t train = 1; train <= bounds_.train_batch_count; ++train) {
      for (std::int64_t val = 0; val <= bounds_.val_batch_count; ++val) {
        job_.data[Phase::train] = Loaders::of(train);
        job_.data[Phase::val] = val > 0 ? Loaders::of(val) : Loaders{};
        vary_epochs();
      }
    }
    return std::move(found_);
  }

 private:
  void vary_epochs() {
    for (std::int64_t epochs = 1; epochs <= bounds_.epoch_count; ++epochs) {
      for (std::int64_t resumed = 0; resumed < epochs; ++resumed) {
        job_.trainer.max_epochs = epochs;
        job_.resume_epoch = resumed > 0 ? std::optional(resumed) : std::nullopt;
        vary_validation();
      }
    }
  }

  void vary_validation() {
    TrainerSpec& trainer = job_.trainer;
    trainer = {trainer.max_epochs};
    job_.calls = {TrainerCall::fit};
    if (job_.data[Phase::val].batch_counts.empty()) return vary_faults();
    for (const std::int64_t sanity_count : {2, 0}) {
      for (const bool mid_epoch : {false, true}) {
        if (mid_epoch && job_.data[Phase::train].batch_counts.front() <= 2) continue;
        trainer.num_sanity_val_steps = sanity_count;
        trainer.val_check_interval = mid_epoch ? std::optional<BatchLimit>(std::int64_t{2}) : std::nullopt;
        job_.calls = {TrainerCall::fit, TrainerCall::validate};
        run_one();
        job_.calls.pop_back();
        vary_faults();
      }
    }
  }

  void vary_faults() {
    run_one();
    BatchCounter counter;
    const std::array<Observer*, 1> observers{&counter};
    run_job(job_, observers);
    for (const Phase phase : all_phases) {
      for (BatchId batch{phase}; batch.index < counter.counts[phase]; ++batch.index) {
        run_with(job_.faults.stop_at, batch);
        for (std::optional<BatchId>& fault : job_.faults.at.values) run_with(fault, batch);
      }
    }
  }

  void run_with(std::optional<BatchId>& fault, const BatchId& batch) {
    fault = batch;
    run_one();
    fault.reset();
  }

  void run_one() {
    ++found_.job_count;
    const Checker checker = subject_.checker(job_, &found_.rows);
    found_.closed = found_.closed && checker.is_conclusive();
    for (const Violation& violation : checker.violations()) found_.offer(violation, job_);
  }

  const Bounds& bounds_;
  const Subject& subject_;
  Scenario job_;
  Exploration found_;
};

}  // namespace

Exploration run_lightning_jobs(const ProfilerSpec& profiler, const Bounds& bounds, const Subject& subject) {
  return LightningJobs(profiler, bounds, subject).run();
}

}  // namespace profsim
