// The world refuses to go on from a state that no run can reach.
#include <gmock/gmock.h>

#include <stdexcept>

#include "sim/model/jobs.hpp"
#include "world/world.hpp"

namespace profsim {
namespace {

/// What the next step says of a world that was started, and then had its state changed.
std::string complaint_after(const std::string& policy, void (*change)(WorldState&),
                            const RunOptions& options = {}) {
  const Job job =
      job_of("{host: script, script: [start], profiler: {schedule: {wait: 2, warmup: 1, active: 1}}}",
             {"profiler.policy=" + policy});
  World world(job.scenario, {}, options);
  world.apply(Call::start);
  WorldState state = world.state();
  change(state);
  world.restore(state);
  try {
    world.apply(Call::step);
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "";
}

TEST(WorldInvariants, HoldInAStateThatWasLeftAlone) {
  for (const char* policy : {"upstream", "safe"}) EXPECT_EQ(complaint_after(policy, [](WorldState&) {}), "");
}

TEST(WorldInvariants, NameWhatIsBroken) {
  using testing::HasSubstr;
  EXPECT_THAT(complaint_after("upstream", [](WorldState& state) { state.batch_counts[Phase::val] = -1; }),
              HasSubstr("negative"));
  EXPECT_THAT(complaint_after("upstream", [](WorldState& state) { state.batch_counts[Phase::val] = 1; }),
              HasSubstr("the clock"));
  EXPECT_THAT(complaint_after("safe", [](WorldState& state) { state.device.recording = true; }),
              HasSubstr("the device records"));
  EXPECT_THAT(complaint_after("upstream", [](WorldState& state) { state.torch.has_results = true; }),
              HasSubstr("has results"));
  EXPECT_THAT(
      complaint_after("upstream", [](WorldState& state) { state.torch.recorder = RecorderState::prepared; }),
      HasSubstr("its owner"));
  EXPECT_THAT(
      complaint_after("safe", [](WorldState& state) { state.safe = {.recorder = RecorderState::prepared}; }),
      HasSubstr("a stopped safe profiler"));
}

TEST(WorldInvariants, CanBeTurnedOff) {
  EXPECT_EQ(complaint_after("upstream", [](WorldState& state) { state.torch.has_results = true; },
                            {.asserts_invariants = false}),
            "");
}

}  // namespace
}  // namespace profsim
