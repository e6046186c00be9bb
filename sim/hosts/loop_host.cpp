#include <algorithm>

#include "hosts/hosts.hpp"

namespace profsim {

void run_loop_host(const Scenario& scenario, World& world) {
  const LoopSpec& loop = scenario.loop;
  if (!loop.steps) {
    return world.apply(Unknown{Unknown::Kind::missing_fact, "how many batches the loop runs", "loop.steps"});
  }
  world.apply(Call::start);
  if (!world.running()) return;  // `with` does not leave a block that it failed to enter
  world.apply(event::SetStep{loop.resume_step});

  const std::int64_t until_break = world.batches_through(Phase::train, scenario.faults.stop_at);
  const std::int64_t batch_count = std::min(*loop.steps, until_break);
  // No step() follows the last batch if the loop breaks there, or steps before each batch.
  const bool steps_last = loop.step_call == StepCall::after && until_break > batch_count;
  const bool steps = loop.step_call != StepCall::never && batch_count > 0;
  const std::int64_t step_count = steps ? (batch_count - (steps_last ? 0 : 1)) / loop.step_every : 0;

  if (steps && loop.step_call == StepCall::before) world.apply(Call::step);
  world.apply(event::SteppedWork{step_count, loop.step_every});
  world.apply(event::Work{batch_count - step_count * loop.step_every});
  world.apply(Call::stop);
}

void run_accelerate_host(const Scenario& scenario, World& world) {
  for (std::int64_t block = 0; block < scenario.accelerate.blocks && world.running(); ++block) {
    if (block > 0) world.apply(event::NewProfile{});
    run_loop_host(scenario, world);
    if (scenario.accelerate.output_trace_dir) world.apply(event::ExportToFixedPath{});
  }
}

}  // namespace profsim
