#include "scenario/profiler_setup.hpp"

#include <algorithm>

#include "scenario/host_keys.hpp"
#include "scenario/script_survey.hpp"

namespace profsim {

bool uses_lightning_wrapper(const Scenario& scenario) {
  return scenario.host == Host::lightning && scenario.profiler.enabled &&
         scenario.profiler.policy == PolicyKind::upstream && scenario.profiler.kind == ProfilerKind::pytorch;
}

bool profiling_is_on(const Scenario& scenario) {
  const std::optional<Recipe>& recipe = scenario.torchtune.recipe;
  const bool has_none = recipe == Recipe::lora_dpo_single_device || recipe == Recipe::lora_dpo_distributed;
  return scenario.profiler.enabled && !(scenario.host == Host::torchtune && has_none);
}

bool runs_own_loop(const Scenario& scenario) {
  return scenario.host == Host::loop || scenario.host == Host::accelerate;
}

std::int64_t batches_per_step(const Scenario& scenario) {
  if (runs_own_loop(scenario)) return scenario.loop.step_every;
  if (scenario.host == Host::script) return survey_script(scenario).batches_per_step;
  if (scenario.host != Host::torchtune) return 1;
  const std::optional<Recipe>& recipe = scenario.torchtune.recipe;
  // After the last release, these two recipes swapped their ways.
  const Recipe swapped = behaviour_of(scenario.stack).torchtune_full_finetune_reworked
                             ? Recipe::full_finetune_distributed
                             : Recipe::lora_finetune_single_device;
  const bool steps_each_batch = recipe == swapped || recipe == Recipe::full_finetune_single_device ||
                                recipe == Recipe::knowledge_distillation_single_device ||
                                recipe == Recipe::knowledge_distillation_distributed;
  return steps_each_batch ? 1 : scenario.torchtune.gradient_accumulation_steps;
}

std::int64_t first_schedule_step(const Scenario& scenario) {
  if (scenario.host == Host::torchtitan) return scenario.resume_step;
  return runs_own_loop(scenario) ? scenario.loop.resume_step : 0;
}

bool uses_recorder(const Scenario& scenario) {
  if (!profiling_is_on(scenario)) return false;
  return scenario.host != Host::lightning || scenario.profiler.policy == PolicyKind::safe ||
         scenario.profiler.kind == ProfilerKind::pytorch;
}

std::optional<ScheduleOptions> schedule_options(const Scenario& scenario) {
  const ScheduleSpec& spec = scenario.profiler.schedule;
  if (spec.kind == ScheduleSpec::Kind::not_passed && scenario.host == Host::lightning) {
    return ScheduleOptions{.wait = 1, .warmup = 1, .active = 3};
  }
  if (spec.kind != ScheduleSpec::Kind::numbers) return std::nullopt;
  return ScheduleOptions{spec.wait,
                         spec.warmup,
                         spec.active,
                         spec.repeat.value_or(0),
                         spec.skip_first.value_or(0),
                         spec.skip_first_wait.value_or(0) != 0};
}

Schedule make_schedule(const Scenario& scenario) {
  if (const auto options = schedule_options(scenario)) return Schedule(*options);
  const ScheduleSpec& spec = scenario.profiler.schedule;
  if (!spec.action_counts.empty()) return Schedule::stretches(spec.actions, spec.action_counts);
  return Schedule::cycling(spec.kind == ScheduleSpec::Kind::actions ? spec.actions
                                                                    : std::vector{Action::record});
}

ScheduleSpec to_spec(const ScheduleOptions& options) {
  ScheduleSpec spec{ScheduleSpec::Kind::numbers, options.wait, options.warmup, options.active};
  if (options.repeat != 0) spec.repeat = options.repeat;
  if (options.skip_first != 0) spec.skip_first = options.skip_first;
  if (options.skip_first_wait) spec.skip_first_wait = 1;
  return spec;
}

Handler effective_handler(const Scenario& scenario) {
  if (!uses_recorder(scenario)) return Handler::none;
  if (scenario.profiler.policy == PolicyKind::safe) return Handler::tensorboard;
  if (scenario.profiler.handler != Handler::not_passed) return scenario.profiler.handler;
  if (scenario.host == Host::megatron && behaviour_of(scenario.stack).megatron_names_by_rank)
    return Handler::fixed_path;
  if (has_schedule_keys(scenario.host)) return Handler::tensorboard;
  const ExtraArgument* exports = find_argument(scenario, "export_to_chrome");
  const bool writes = scenario.host == Host::lightning && (exports == nullptr || exports->flag != false);
  return writes ? Handler::tensorboard : Handler::none;
}

bool accumulates_events(const Scenario& scenario) {
  const bool asked = scenario.profiler.acc_events.value_or(false);
  if (scenario.profiler.policy == PolicyKind::safe) return asked;
  const Behaviour behaviour = behaviour_of(scenario.stack);
  return behaviour.always_accumulates || (asked && behaviour.has_acc_events);
}

std::optional<std::int64_t> window_batch_count(const Scenario& scenario) {
  const auto options = schedule_options(scenario);
  if (!options) return std::nullopt;
  const std::int64_t per_step = batches_per_step(scenario);
  return options->active > Schedule::forever / per_step ? Schedule::forever : options->active * per_step;
}

Scenario view_of_object(const Scenario& scenario, std::size_t object_index) {
  Scenario view = scenario;
  view.profiler = profiler_object(scenario, object_index);
  view.followed_object = object_index;
  return view;
}

const ExtraArgument* find_argument(const Scenario& scenario, std::string_view name) {
  const auto& arguments = scenario.profiler.extra_arguments;
  const auto found = std::ranges::find(arguments, name, &ExtraArgument::name);
  return found == arguments.end() ? nullptr : &*found;
}

}  // namespace profsim
