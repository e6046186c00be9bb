#include <gmock/gmock.h>

#include "hosts/simulate.hpp"
#include "sim/jobs.hpp"

namespace profsim {
namespace {

const std::string ten_epochs = R"(
host: lightning
profiler: {schedule: {skip_first: 20, wait: 1, warmup: 1, active: 3, repeat: 1}}
trainer: {max_epochs: 10}
data: {val: 50})";

TEST(Scale, CostDoesNotFollowBatches) {
  for (const std::string policy : {"profiler.policy=upstream", "profiler.policy=safe"}) {
    const Scenario small = job_of(ten_epochs, {policy, "data.train=100"}).scenario;
    const Scenario large = job_of(ten_epochs, {policy, "data.train=100_000_000"}).scenario;
    EXPECT_EQ(run_job(large, {}), run_job(small, {}));
    EXPECT_EQ(simulate(large).overview[Phase::train].batch_count(), 1'000'000'000);
    EXPECT_EQ(traces_of(simulate(large)), traces_of(simulate(small)));
  }
}

const std::string endless =
    "host: loop\nprofiler: {schedule: {wait: 1, warmup: 1, active: 3}, handler: tensorboard}";

TEST(Scale, EndlessRepeatsAreCountedExactlyAndListedInPart) {
  const Result result = simulate(job_of(endless, {"loop.steps=100_003"}).scenario);
  EXPECT_EQ(result.trace_count, 20'001);
  EXPECT_EQ(result.traces.size(), 1000);
  EXPECT_EQ(result.timeline.size(), 1000);
  EXPECT_EQ(result.short_traces.first.batches.text(), "train:100002");
}

TEST(Scale, PastTheBudgetItCannotTell) {
  for (const Job& job :
       {job_of(endless, {"loop.steps=1e15"}), job_of(ten_epochs, {"data.train=10", "trainer.max_epochs=-1"}),
        job_of(ten_epochs, {"data.train=1e15", "trainer.max_epochs=1e15"})}) {
    const Check outcome{simulate(job.scenario, {.budget = 100'000})};
    ASSERT_TRUE(outcome.result.unknown);
    EXPECT_EQ(outcome.result.unknown->kind, Unknown::Kind::over_budget);
    EXPECT_EQ(outcome.verdict(), Verdict::cannot_tell);
  }
}

TEST(Scale, AHugeWindowIsOneSpan) {
  const Result result =
      simulate(job_of(endless, {"loop.steps=1e12", "profiler.schedule.active=1e12"}).scenario);
  EXPECT_THAT(traces_of(result), testing::ElementsAre("train:2-999999999999"));
}

}  // namespace
}  // namespace profsim
