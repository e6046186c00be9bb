#include "fuzz/other_hosts.hpp"

namespace profsim {

void draw_host_with_own_keys(Dice& dice, std::int64_t size, Scenario& scenario) {
  ScheduleSpec& schedule = scenario.profiler.schedule;
  schedule.kind = ScheduleSpec::Kind::numbers;
  schedule.wait = dice.between(0, size);
  schedule.warmup = dice.between(0, size);
  schedule.active = dice.between(1, size + 1);
  const std::int64_t step_count = dice.between(1, 6 * size);
  const bool resumes = dice.one_in(3);

  if (scenario.host == Host::torchtune) {
    TorchtuneSpec& spec = scenario.torchtune;
    schedule.repeat = dice.between(0, 3);
    spec.recipe = static_cast<Recipe>(dice.between(0, static_cast<int>(Recipe::lora_dpo_distributed)));
    spec.epochs = dice.between(1, 3);
    spec.gradient_accumulation_steps = dice.mostly_low(1, 3);
    if (dice.one_in(4)) spec.max_steps_per_epoch = dice.between(1, step_count);
    if (resumes) scenario.resume_epoch = dice.between(1, *spec.epochs);
    scenario.data[Phase::train] = Loaders::of(step_count);
    return;
  }
  if (resumes) scenario.resume_step = dice.between(1, step_count);
  if (scenario.host == Host::torchtitan) {
    scenario.torchtitan.steps = step_count;
    return;
  }
  // Megatron-LM's two keys give one cycle, with one step of warm-up unless it starts at once.
  schedule.warmup = schedule.wait + schedule.warmup > 0 ? 1 : 0;
  schedule.repeat = 1;
  scenario.megatron.train_iters = step_count;
  if (dice.one_in(4)) scenario.megatron.exit_interval = dice.between(1, step_count);
}

}  // namespace profsim
