#include "findings/ignored_keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scenario/host_keys.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {

std::vector<IgnoredKey> remove_ignored_keys(Scenario& scenario) {
  std::vector<IgnoredKey> ignored;
  const auto reset = [&ignored](auto& value, const auto& standard, std::string_view key,
                                std::string_view why) {
    if (value == standard) return;
    value = standard;
    ignored.push_back({std::string(key.substr(key.rfind('.') + 1)), std::string(key), std::string(why)});
  };
  static const Scenario standard;
  ProfilerSpec& profiler = scenario.profiler;

  const std::string_view dropped = "Lightning drops what this release of torch does not know";
  if (uses_lightning_wrapper(scenario) || profiler.policy == PolicyKind::safe) {
    std::erase_if(profiler.extra_arguments, [&](const ExtraArgument& argument) {
      if (torch_accepts(scenario.stack, argument.name) || lightning_accepts(argument.name)) return false;
      if (profiler.policy == PolicyKind::safe &&
          std::ranges::count(scheduled_profiler_switches, argument.name) > 0)
        return false;
      ignored.push_back(
          {argument.name, "profiler.extra_arguments." + argument.name,
           std::string(profiler.policy == PolicyKind::safe ? "no profiler argument" : dropped)});
      return true;
    });
  }
  if (uses_lightning_wrapper(scenario) && profiler.acc_events &&
      !behaviour_of(scenario.stack).has_acc_events) {
    reset(profiler.acc_events, standard.profiler.acc_events, "profiler.acc_events", dropped);
  }
  if (!uses_recorder(scenario) && profiling_is_on(scenario)) {
    const std::string_view why = "this kind of profiler records no trace";
    reset(profiler.schedule, standard.profiler.schedule, "profiler.schedule", why);
    reset(profiler.handler, standard.profiler.handler, "profiler.handler", why);
    profiler.handler_calls.reset();
  }

  const std::string_view other_host = "it is for another host";
  if (!runs_own_loop(scenario)) reset(scenario.loop, standard.loop, "loop", other_host);
  if (scenario.host != Host::script) {
    reset(scenario.script, standard.script, "script", other_host);
    reset(scenario.profilers, standard.profilers, "profilers", other_host);
  }
  if (scenario.host == Host::script || has_schedule_keys(scenario.host)) {
    reset(scenario.faults.stop_at, standard.faults.stop_at, "faults.stop_at", other_host);
  }
  if (scenario.host != Host::lightning) {
    reset(profiler.kind, standard.profiler.kind, "profiler.kind", other_host);
    reset(scenario.trainer, standard.trainer, "trainer", other_host);
    reset(scenario.calls, standard.calls, "calls", other_host);
    reset(scenario.callbacks, standard.callbacks, "callbacks", other_host);
  }
  if (scenario.host != Host::lightning && scenario.host != Host::torchtune) {
    reset(scenario.data, standard.data, "data", other_host);
    reset(scenario.resume_epoch, standard.resume_epoch, "resume_epoch", other_host);
  }
  if (scenario.host != Host::lightning && scenario.host != Host::torchtitan &&
      scenario.host != Host::megatron) {
    reset(scenario.resume_step, standard.resume_step, "resume_step", other_host);
  }
  if (!has_schedule_keys(scenario.host))
    reset(scenario.validate_every, standard.validate_every, "validate_every", other_host);
  if (scenario.host != Host::torchtitan)
    reset(scenario.torchtitan, standard.torchtitan, "torchtitan", other_host);
  if (scenario.host != Host::torchtune)
    reset(scenario.torchtune, standard.torchtune, "torchtune", other_host);
  if (scenario.host != Host::megatron) reset(scenario.megatron, standard.megatron, "megatron", other_host);
  if (scenario.host != Host::accelerate)
    reset(scenario.accelerate, standard.accelerate, "accelerate", other_host);
  return ignored;
}

}  // namespace profsim
