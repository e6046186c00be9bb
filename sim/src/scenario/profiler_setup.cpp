#include "scenario/profiler_setup.hpp"

#include <algorithm>

namespace profsim {

bool uses_lightning_wrapper(const Scenario& scenario) {
  return scenario.host == Host::lightning && scenario.profiler.policy == PolicyKind::upstream &&
         scenario.profiler.kind == ProfilerKind::pytorch;
}

bool uses_recorder(const Scenario& scenario) {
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
  if (scenario.profiler.policy == PolicyKind::safe) return Handler::tensorboard;
  if (!uses_recorder(scenario)) return Handler::none;
  if (scenario.profiler.handler != Handler::not_passed) return scenario.profiler.handler;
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
  const std::int64_t per_step = scenario.host == Host::loop ? scenario.loop.step_every : 1;
  return options->active > Schedule::forever / per_step ? Schedule::forever : options->active * per_step;
}

const ExtraArgument* find_argument(const Scenario& scenario, std::string_view name) {
  const auto& arguments = scenario.profiler.extra_arguments;
  const auto found = std::ranges::find(arguments, name, &ExtraArgument::name);
  return found == arguments.end() ? nullptr : &*found;
}

}  // namespace profsim
