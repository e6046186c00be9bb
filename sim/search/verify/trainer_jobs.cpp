#include "search/verify/trainer_jobs.hpp"

#include "hosts/registry.hpp"
#include "hosts/simulate.hpp"

namespace profsim {
namespace {

struct BatchCounter final : Observer {
  void batches_ran(const BatchRun& run) override { counts[run.span.phase] += run.span.count; }

  PerPhase<std::int64_t> counts;
};

/// Runs the jobs that it is given, and notes what they break.
class JobRunner {
 public:
  explicit JobRunner(const Subject& subject) : subject_(subject) {}

  void run(const Scenario& job) {
    ++found.job_count;
    const Checker checker = subject_.checker(job, &found.rows);
    found.closed = found.closed && checker.is_conclusive();
    for (const Violation& violation : checker.violations()) found.offer(violation, job);
  }

  void run_with_each_fault(Scenario& job) {
    BatchCounter counter;
    run_job(job, std::array<Observer*, 1>{&counter});
    for (const Phase phase : all_phases) {
      for (BatchId batch{phase}; batch.index < counter.counts[phase]; ++batch.index) {
        run_with(job, job.faults.stop_at, batch);
        for (std::optional<BatchId>& fault : job.faults.at.values) run_with(job, fault, batch);
      }
    }
  }

  Exploration found;

 private:
  void run_with(const Scenario& job, std::optional<BatchId>& fault, const BatchId& batch) {
    fault = batch;
    run(job);
    fault.reset();
  }

  const Subject& subject_;
};

}  // namespace

Exploration run_trainer_jobs(const ProfilerSpec& profiler, const Bounds& bounds, const Subject& subject) {
  JobRunner runner(subject);
  const Search::Visit visit = [&runner](Scenario& job, bool with_faults) {
    runner.run(job);
    if (with_faults) runner.run_with_each_fault(job);
  };
  for (const RegisteredHost& host : all_hosts()) {
    if (host.search.each_job == nullptr) continue;
    Scenario job = host.blank;
    job.profiler = profiler;
    host.search.each_job(std::move(job),
                         {bounds.train_batch_count, bounds.val_batch_count, bounds.epoch_count}, visit);
  }
  return std::move(runner.found);
}

}  // namespace profsim
