#include "hosts/hosts.hpp"

#include "hosts/script/run_script.hpp"

#include <algorithm>

#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

void run_calls(const std::vector<Call>& calls, World& world) {
  for (const Call call : calls) {
    if (world.running()) world.apply(call);
  }
}

void run_profiled_host(const Scenario& scenario, World& world) {
  switch (scenario.host) {
    case Host::loop: run_loop_host(scenario, world); break;
    case Host::script: run_script(scenario, world); break;
    case Host::lightning: run_lightning_host(scenario, world); break;
    case Host::torchtitan: run_torchtitan_host(scenario, world); break;
    case Host::torchtune: run_torchtune_host(scenario, world); break;
    case Host::megatron: run_megatron_host(scenario, world); break;
    case Host::accelerate: run_accelerate_host(scenario, world); break;
  }
  if (runs_own_loop(scenario)) run_calls(scenario.loop.then, world);
}

}  // namespace

std::vector<Gap> open_gaps(const Scenario& scenario) {
  std::vector<Gap> gaps = scenario.gaps;
  if (profiling_is_on(scenario)) return gaps;
  std::erase_if(gaps, [](const Gap& gap) { return !gap.key.empty() && gap.key != "profiler.enabled"; });
  return gaps;
}

void run_host(const Scenario& scenario, World& world) {
  if (scenario.refusal) {
    world.apply(Failure{scenario.refusal->error, scenario.refusal->cause, "refused"});
  } else if (const std::vector<Gap> gaps = open_gaps(scenario); !gaps.empty()) {
    const Gap& gap = *std::ranges::max_element(gaps, {}, [](const Gap& each) { return each.key.empty(); });
    world.apply(Unknown{gap.key.empty() ? Unknown::Kind::not_modelled : Unknown::Kind::missing_fact,
                        gap.reason, gap.key});
  } else if (profiling_is_on(scenario)) {
    run_profiled_host(scenario, world);
  } else if (scenario.host == Host::lightning && !scenario.callbacks.empty()) {
    world.apply(event::Copy{});  // the one way in which a profiler that only times things can end the job
  }
  world.apply(event::JobEnds{});
}

}  // namespace profsim
