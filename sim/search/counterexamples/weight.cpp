#include "search/counterexamples/weight.hpp"

#include <cstdlib>

namespace profsim {
namespace {

constexpr std::int64_t key_weight = 3;
constexpr std::int64_t staged_weight = 40;

std::int64_t weight_if(bool present, std::int64_t number = 0) {
  return present ? key_weight + std::abs(number) : 0;
}

std::int64_t weight_of(const std::optional<std::int64_t>& number) {
  return weight_if(number.has_value(), number.value_or(0));
}

std::int64_t weight_of(const std::optional<BatchLimit>& limit) {
  if (!limit) return 0;
  const auto* count = std::get_if<std::int64_t>(&*limit);
  return weight_if(true, count != nullptr ? *count : 2 * key_weight);
}

std::int64_t weight_of(const std::optional<BatchId>& batch) {
  return batch ? weight_if(true, batch->index + static_cast<int>(batch->phase)) : 0;
}

std::int64_t weight_of(Call call) {
  return (call == Call::export_chrome_trace ? 3 : 2) + (call >= Call::phase_train ? staged_weight : 0);
}

std::int64_t weight_of(const Script& script) {
  std::int64_t weight = 0;
  for (const ScriptEntry& entry : script) {
    weight += entry.as<Call>() != nullptr ? weight_of(*entry.as<Call>()) : staged_weight;
    if (const auto* repeat = entry.as<script::Repeat>()) weight += repeat->count + weight_of(repeat->calls);
    if (const auto* jump = entry.as<script::SetStep>()) weight += jump->step;
  }
  return weight;
}

std::int64_t weight_of(const std::vector<Call>& calls) {
  std::int64_t weight = 0;
  for (const Call call : calls) weight += weight_of(call);
  return weight;
}

std::int64_t weight_of(const ProfilerSpec& profiler) {
  const ScheduleSpec& schedule = profiler.schedule;
  std::int64_t weight = weight_if(schedule.kind != ScheduleSpec::Kind::not_passed) + std::abs(schedule.wait) +
                        std::abs(schedule.warmup) + std::abs(schedule.active) + weight_of(schedule.repeat) +
                        weight_of(schedule.skip_first) + weight_of(schedule.skip_first_wait);
  for (const Action action : schedule.actions) weight += 2 * key_weight + static_cast<int>(action);
  return weight + weight_if(profiler.handler != Handler::not_passed, static_cast<int>(profiler.handler)) +
         weight_if(profiler.acc_events.has_value()) + staged_weight * std::ssize(profiler.extra_arguments);
}

std::int64_t weight_of(const LoopSpec& loop) {
  return loop.steps.value_or(0) + weight_if(loop.step_call != StepCall::after) +
         weight_if(loop.step_every != 1, loop.step_every) +
         weight_if(loop.resume_step != 0, loop.resume_step) + weight_of(loop.then);
}

std::int64_t weight_of(const TrainerSpec& trainer) {
  const TrainerSpec usual;
  std::int64_t weight = 2 * std::abs(trainer.max_epochs.value_or(staged_weight)) +
                        weight_if(trainer.max_steps != usual.max_steps, trainer.max_steps) +
                        weight_of(trainer.val_check_interval) +
                        weight_if(trainer.fast_dev_run != 0, key_weight + trainer.fast_dev_run);
  weight +=
      weight_if(trainer.num_sanity_val_steps != usual.num_sanity_val_steps, trainer.num_sanity_val_steps);
  weight += weight_if(trainer.check_val_every_n_epoch != 1, trainer.check_val_every_n_epoch.value_or(0));
  weight += weight_if(trainer.accumulate_grad_batches != 1, trainer.accumulate_grad_batches);
  for (const auto& limit : trainer.limit_batches.values) weight += weight_of(limit);
  return weight;
}

std::int64_t weight_of_host(const Scenario& scenario) {
  if (scenario.host <= Host::lightning) return weight_if(scenario.host != Host::loop);
  const TorchtuneSpec& tune = scenario.torchtune;
  return staged_weight + (scenario.host == Host::torchtitan ? scenario.torchtitan.steps : 0) +
         weight_of(tune.epochs) + tune.gradient_accumulation_steps + weight_of(tune.max_steps_per_epoch) +
         weight_of(scenario.megatron.train_iters) + weight_of(scenario.megatron.exit_interval) +
         scenario.accelerate.blocks + weight_if(scenario.accelerate.output_trace_dir.has_value());
}

}  // namespace

std::int64_t weight_of(const Scenario& scenario) {
  std::int64_t weight = weight_of(scenario.profiler) + weight_of(scenario.loop) + weight_of(scenario.script) +
                        weight_of(scenario.trainer) + weight_of(scenario.resume_epoch) +
                        weight_if(scenario.train_unsized) + weight_of(scenario.faults.stop_at);
  weight +=
      weight_of_host(scenario) + weight_if(scenario.resume_step != 0, staged_weight + scenario.resume_step);
  if (scenario.stack != Stack::newest()) weight += 2 * staged_weight;
  for (const Loaders& loaders : scenario.data.values) {
    for (const std::int64_t count : loaders.batch_counts) weight += weight_if(true, count);
  }
  for (const TrainerCall call : scenario.calls)
    weight += weight_if(true, key_weight * static_cast<int>(call));
  for (const Fault fault : all_of<Fault>) {
    const std::optional<BatchId>& batch = scenario.faults.at[fault];
    weight += weight_of(batch) + (batch && fault != Fault::raise ? staged_weight : 0);
  }
  return weight;
}

}  // namespace profsim
