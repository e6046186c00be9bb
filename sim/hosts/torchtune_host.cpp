#include <algorithm>

#include "document/limits.hpp"
#include "hosts/hosts.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

std::optional<Unknown> what_torchtune_lacks(const Scenario& scenario) {
  const TorchtuneSpec& spec = scenario.torchtune;
  if (spec.recipe == Recipe::ppo_full_finetune_single_device ||
      spec.recipe == Recipe::grpo_full_finetune_distributed) {
    return Unknown{Unknown::Kind::not_modelled,
                   "this recipe steps the profiler once for each rollout, and its loop is not modelled",
                   "torchtune.recipe"};
  }
  if (!spec.epochs)
    return Unknown{Unknown::Kind::missing_fact, "how many epochs the job runs", "torchtune.epochs"};
  if (scenario.data[Phase::train].batch_counts.size() != 1) {
    return Unknown{Unknown::Kind::missing_fact, "how many batches the train loader has on each rank",
                   "data.train"};
  }
  if (spec.recipe || spec.gradient_accumulation_steps == 1) return std::nullopt;
  return Unknown{Unknown::Kind::missing_fact,
                 "the recipe, since some step the profiler for each batch and others for each optimizer step",
                 "torchtune.recipe"};
}

}  // namespace

std::int64_t torchtune_updates_per_epoch(const Scenario& scenario) {
  const TorchtuneSpec& spec = scenario.torchtune;
  return std::min(scenario.data[Phase::train].batch_counts.at(0) / spec.gradient_accumulation_steps,
                  spec.max_steps_per_epoch.value_or(Schedule::forever));
}

void run_torchtune_host(const Scenario& scenario, World& world) {
  if (const std::optional<Unknown> unknown = what_torchtune_lacks(scenario)) return world.apply(*unknown);
  const TorchtuneSpec& spec = scenario.torchtune;
  const std::int64_t updates = torchtune_updates_per_epoch(scenario);
  const bool drops_leftovers =
      updates == spec.max_steps_per_epoch || (world.behaviour().torchtune_full_finetune_reworked &&
                                              (spec.recipe == Recipe::full_finetune_single_device ||
                                               spec.recipe == Recipe::full_finetune_distributed));
  const std::int64_t batch_count = drops_leftovers ? updates * spec.gradient_accumulation_steps
                                                   : scenario.data[Phase::train].batch_counts.front();
  const std::int64_t per_step = batches_per_step(scenario);
  if (updates > 0 && *spec.epochs > limits::number * 1000 / updates) {
    return world.apply(Unknown{Unknown::Kind::over_budget, "the job is past the budget of 10^18 steps"});
  }

  world.apply(Call::start);
  if (!world.running()) return;
  for (std::int64_t epoch = scenario.resume_epoch.value_or(0); epoch < *spec.epochs && world.running();
       ++epoch) {
    world.apply(event::EpochBegins{});
    world.apply(event::Locate{Phase::train, {epoch, 0, epoch * updates, spec.gradient_accumulation_steps}});
    world.apply(event::SteppedWork{batch_count / per_step, per_step});
    world.apply(event::Work{batch_count % per_step});
  }
  // Only this recipe uses a `with` block, which stops the profiler on an exception too.
  if (world.running() || spec.recipe == Recipe::lora_finetune_single_device) world.apply(Call::stop);
}

}  // namespace profsim
