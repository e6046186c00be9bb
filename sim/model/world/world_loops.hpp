#pragma once

#include <algorithm>
#include <utility>

#include "world/period_skipper.hpp"

// How the world runs batches, one at a time or many at once. Only world.cpp includes this.
namespace profsim {

inline bool World::spend() {
  if (--budget_left_ < 0) give_up_on_budget();
  return running();
}

template <class Profiler>
std::int64_t World::skippable_steps(const Profiler& policy, std::int64_t step_count,
                                    std::int64_t batches_per_step) const {
  if (!fast_forward_) return 0;
  const std::int64_t count = std::min(step_count, policy.quiet_step_count());
  return has_faults_ ? std::min(count, batches_before_fault() / batches_per_step) : count;
}

/// Cuts a long run of steps into rounds of one cycle, or of one longer stretch in which nothing happens.
template <class Run>
void World::run_by_cycles(std::int64_t step_count, const Run& run_steps) {
  constexpr std::int64_t fewest_cycles = 8;
  const bool may_skip = skips_periods_ && step_count > patience_ && step_count >= fewest_cycles;
  const std::int64_t length = may_skip ? cycle_of(*used_job_).length : 0;
  if (length <= 0 || step_count / length < fewest_cycles) return run_steps(step_count);
  PeriodSkipper periods(*this);
  std::int64_t left = step_count;
  while (left > 0 && periods.begin_round([&left](StateList& list) { list.count_down(left); })) {
    // Before the first round, the policy may not know of the phase.
    const std::int64_t quiet_count = left < step_count ? policy_->quiet_step_count() : 0;
    const std::int64_t count = std::min(left, std::max(length, quiet_count));
    run_steps(count);
    left -= count;
  }
}

inline void World::run_batches(std::int64_t count, Action action, bool update_follows) {
  const BatchRun run{{phase_, batch_counts_[phase_], count}, action, now_ns_, update_follows};
  batch_counts_[phase_] += count;
  now_ns_ += static_cast<std::uint64_t>(count) * batch_duration_ns;
  stage_.device.note_work();
  stage_.tell<&Observer::batches_ran>(run);
  if (has_faults_) inject_faults_at(run.span.last());
}

template <class Profiler>
[[gnu::flatten]] void World::run(Profiler& policy, const event::SteppedWork& work) {
  const std::int64_t batches_per_step = work.batches_per_step;
  std::int64_t untold_steps = 0;
  const auto run_steps = [&](std::int64_t count, std::int64_t batch_count) {
    if (count == 1 && batch_count > 1) {
      apply(event::Work{batch_count});
    } else if (spend()) {
      run_batches(batch_count, policy.action(), false);
    }
    if (!running()) return false;
    untold_steps += count;
    if (stage_.tells_every_step) stage_.tell<&Observer::called>(Call::step, std::exchange(untold_steps, 0));
    count == 1 ? policy.step() : policy.skip_steps(count);
    return true;
  };
  std::int64_t count = 0;
  for (std::int64_t left = work.step_count; left > 0; left -= count) {
    count = std::max<std::int64_t>(1, skippable_steps(policy, left, batches_per_step));
    if (!run_steps(count, count * batches_per_step)) break;
  }
  if (untold_steps > 0) stage_.tell<&Observer::called>(Call::step, untold_steps);
}

template <class Profiler>
[[gnu::flatten]] void World::run(Profiler& policy, const event::TrainerBatches& batches) {
  for (std::int64_t left = batches.batch_count; left > 0 && spend();) {
    // The first batch always runs in full, since it is how the policy learns of the phase.
    const std::int64_t count = left < batches.batch_count ? skippable_steps(policy, left, 1) : 0;
    if (count > 1) {
      run_batches(count, policy.action(), phase_ == Phase::train);
      run_updates(count);
      policy.skip_steps(count);
      left -= count;
      continue;
    }
    policy.begin_batch(phase_);
    run_batches(1, policy.action(), phase_ == Phase::train);
    // A trainer's hooks close in `finally` blocks, so they run even if the batch raised.
    policy.end_step_function(phase_, batches.phase_length);
    if (running()) run_updates(1);
    if (!halted()) policy.end_batch(phase_);
    --left;
  }
}

}  // namespace profsim
