#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "document/emit.hpp"
#include "hosts/registry.hpp"
#include "hosts/simulate.hpp"
#include "result/result_tree.hpp"

namespace profsim {
namespace {

/// The loop's calls one by one, as the Python in docs/reference/scenarios.md makes them.
Script calls_of(const Scenario& job) {
  const LoopSpec& loop = loop_of(job);
  Script calls{Call::start, script::SetStep{job.resume_step}};
  const auto validate = [&] {
    calls.emplace_back(Call::phase_val);
    for (std::int64_t index = 0; index < loop.val_steps; ++index) {
      calls.emplace_back(Call::batch);
      if (loop.val_step_call) calls.emplace_back(Call::step);
    }
    calls.emplace_back(Call::phase_train);
  };
  std::int64_t updates = job.resume_step;
  for (std::int64_t count = 0; count < loop.epochs * *loop.steps; ++count) {
    const std::int64_t index = count % *loop.steps;
    if (loop.step_call == StepCall::before && index % loop.step_every == 0) calls.emplace_back(Call::step);
    calls.emplace_back(Call::batch);
    if ((index + 1) % loop.accumulation == 0 && job.validate_every > 0 && ++updates % job.validate_every == 0)
      validate();
    if (job.faults.stop_at == BatchId{Phase::train, count}) break;
    if (loop.step_call == StepCall::after && (index + 1) % loop.step_every == 0)
      calls.emplace_back(Call::step);
    if (index + 1 == *loop.steps && job.validate_every == 0) validate();
  }
  calls.emplace_back(script::Word::leave);
  return calls;
}

RC_GTEST_PROP(Loops, GiveWhatTheirCallsGiveOneByOne, ()) {
  const auto number = [](std::int64_t least, std::int64_t most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
  };
  Scenario job = find_host("loop")->blank;
  job.profiler.schedule = {ScheduleSpec::Kind::numbers, number(0, 2), number(1, 2), number(1, 3)};
  job.profiler.handler = Handler::tensorboard;
  job.own_code = LoopSpec{.steps = number(0, 12),
                          .step_call = static_cast<StepCall>(number(0, 4) / 2),
                          .step_every = number(1, 3),
                          .epochs = number(1, 3),
                          .accumulation = number(1, 3),
                          .val_steps = number(0, 3),
                          .val_step_call = number(0, 1) == 1};
  job.validate_every = number(0, 3);
  job.resume_step = number(0, 3);
  job.faults.stop_at = BatchId{Phase::train, number(0, 40)};

  Scenario one_by_one = find_host("script")->blank;
  one_by_one.profiler = job.profiler;
  one_by_one.own_code = calls_of(job);
  RC_ASSERT(to_json(result_tree(simulate(job))) == to_json(result_tree(simulate(one_by_one))));
}

}  // namespace
}  // namespace profsim
