#include "hosts/hosts.hpp"

namespace profsim {
namespace {

void run_calls(const std::vector<Call>& calls, World& world) {
  for (const Call call : calls) {
    if (world.running()) world.apply(call);
  }
}

}  // namespace

void run_host(const Scenario& scenario, World& world) {
  switch (scenario.host) {
    case Host::loop:
      run_loop_host(scenario, world);
      run_calls(scenario.loop.then, world);
      break;
    case Host::script: run_calls(scenario.script, world); break;
    case Host::lightning: run_lightning_host(scenario, world); break;
  }
  world.apply(event::JobEnds{});
}

}  // namespace profsim
