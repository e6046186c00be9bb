// The hosts whose batch is one whole optimizer step, and which have no epochs.
#include <fmt/core.h>

#include <algorithm>

#include "hosts/hosts.hpp"
#include "scenario/host_keys.hpp"

namespace profsim {
namespace {

void locate_first_step(const Scenario& scenario, World& world) {
  world.apply(event::Locate{Phase::train, {0, scenario.resume_step, scenario.resume_step, 1}});
}

/// Megatron-LM calls step() at the top of each iteration.
void run_iterations(std::int64_t count, World& world) {
  if (count <= 0) return;
  world.apply(Call::step);
  world.apply(event::SteppedWork{count - 1});
  world.apply(event::Work{});
}

}  // namespace

void run_torchtitan_host(const Scenario& scenario, World& world) {
  const std::optional<std::string> missing = key_missing_from_release(scenario);
  if (missing && scenario.profiler.policy == PolicyKind::upstream) {
    return world.apply(
        Failure{JobError::unsupported_argument,
                fmt::format("torchtitan {} has no key '{}', and rejects keys that it does not know",
                            scenario.stack.torchtitan.text(), *missing),
                "torchtitan." + *missing});
  }
  world.apply(Call::start);
  if (!world.running()) return;
  world.apply(event::SetStep{scenario.resume_step});
  locate_first_step(scenario, world);
  world.apply(event::SteppedWork{scenario.torchtitan.steps - scenario.resume_step});
  world.apply(Call::stop);
}

void run_megatron_host(const Scenario& scenario, World& world) {
  const MegatronSpec& spec = scenario.megatron;
  if (!spec.train_iters) {
    return world.apply(Unknown{Unknown::Kind::missing_fact, "how many iterations the job trains for",
                               "megatron.train_iters"});
  }
  const std::int64_t resumed = scenario.resume_step;
  const std::int64_t interval = spec.exit_interval.value_or(0);
  const std::int64_t last =
      interval == 0 ? *spec.train_iters : std::min(*spec.train_iters, (resumed / interval + 1) * interval);
  const ScheduleSpec& schedule = scenario.profiler.schedule;
  const std::int64_t stop_at =
      schedule.skip_first.value_or(0) + schedule.wait + schedule.warmup + schedule.active;

  world.apply(Call::start);
  locate_first_step(scenario, world);
  // The schedule counts from the resume, but stop() is called at an absolute iteration, and at no other time.
  if (stop_at <= resumed || stop_at > last) return run_iterations(last - resumed, world);
  run_iterations(stop_at - resumed, world);
  if (world.running()) world.apply(Call::stop);
  run_iterations(last - stop_at, world);
}

}  // namespace profsim
