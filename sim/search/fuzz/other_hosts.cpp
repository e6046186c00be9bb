#include "search/fuzz/other_hosts.hpp"

namespace profsim {

void draw_host_with_own_keys(Generator& generator, std::int64_t size, Scenario& scenario) {
  ScheduleSpec& schedule = scenario.profiler.schedule;
  schedule.kind = ScheduleSpec::Kind::numbers;
  schedule.wait = generator.between(0, size);
  schedule.warmup = generator.between(0, size);
  schedule.active = generator.between(1, size + 1);
  const std::int64_t step_count = generator.between(1, 6 * size);
  const bool resumes = generator.one_in(3);

  if (scenario.host == Host::torchtune) {
    TorchtuneSpec& spec = scenario.torchtune;
    schedule.repeat = generator.between(0, 3);
    spec.recipe = static_cast<Recipe>(generator.between(0, static_cast<int>(Recipe::lora_dpo_distributed)));
    spec.epochs = generator.between(1, 3);
    spec.gradient_accumulation_steps = generator.mostly_low(1, 3);
    if (generator.one_in(4)) spec.max_steps_per_epoch = generator.between(1, step_count);
    if (resumes) scenario.resume_epoch = generator.between(1, *spec.epochs);
    scenario.data[Phase::train] = Loaders::of(step_count);
    return;
  }
  if (resumes) scenario.resume_step = generator.between(1, step_count);
  if (scenario.host == Host::torchtitan) {
    scenario.torchtitan.steps = step_count;
    return;
  }
  // Megatron-LM's two keys give one cycle, with one step of warm-up unless it starts at once.
  schedule.warmup = schedule.wait + schedule.warmup > 0 ? 1 : 0;
  schedule.repeat = 1;
  scenario.megatron.train_iters = step_count;
  if (generator.one_in(4)) scenario.megatron.exit_interval = generator.between(1, step_count);
}

}  // namespace profsim
