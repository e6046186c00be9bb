#include <gmock/gmock.h>

#include "hosts/simulate.hpp"
#include "sim/model/jobs.hpp"

namespace profsim {
namespace {

const std::string ten_epochs = R"(
host: lightning
profiler: {schedule: {skip_first: 20, wait: 1, warmup: 1, active: 3, repeat: 1}}
trainer: {max_epochs: 10}
data: {val: 50})";

TEST(Scale, CostDoesNotFollowBatches) {
  for (const std::string policy : {"profiler.policy=upstream", "profiler.policy=safe"}) {
    const Scenario small = job_of(ten_epochs, {policy, "data.train=1000"}).scenario;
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

TEST(Scale, CostDoesNotFollowCycles) {
  for (const std::string policy : {"profiler.policy=upstream", "profiler.policy=safe"}) {
    const Result result = simulate(job_of(endless, {policy, "loop.steps=1e15"}).scenario, {.budget = 30'000});
    EXPECT_FALSE(result.unknown);
    EXPECT_EQ(result.trace_count, 200'000'000'000'000);
    EXPECT_EQ(result.recorded_batch_count, 600'000'000'000'000);
  }
}

TEST(Scale, ALongWaitOfShortEpochsIsSkippedAndThenItsCycles) {
  const Job job = job_of(
      ten_epochs, {"profiler.policy=safe", "data={train: 10, val: 0}", "trainer.max_epochs=1e14",
                   "profiler.schedule={wait: 999_995, warmup: 2, active: 3, repeat: 0, skip_first: 0}"});
  const Result result = simulate(job.scenario, {.budget = 2'000'000});
  EXPECT_FALSE(result.unknown);
  EXPECT_EQ(result.trace_count, 1'000'000'000);
}

TEST(Scale, AnEndlessJobGetsItsVerdict) {
  const Job job = job_of(
      "host: lightning\ntrainer: {max_epochs: -1, num_sanity_val_steps: 0}\n"
      "data: {train: 1000, val: 50}");
  const Check outcome = check(job);
  EXPECT_EQ(outcome.verdict(), Verdict::passed);
  EXPECT_THAT(traces_of(outcome.result), testing::ElementsAre("train:2-4", "val:2-4"));
  const Node tree = check_tree(job, outcome);
  EXPECT_EQ(tree.find("trace_count")->text, "2");
  EXPECT_EQ(tree.find("endless")->text, "true");
}

TEST(Scale, EndlessTracesHaveNoCountAndAFix) {
  const Job job = job_of(ten_epochs, {"profiler.policy=safe", "profiler.schedule.repeat=0", "data.train=100",
                                      "trainer.max_epochs=-1"});
  const Check outcome = check(job);
  EXPECT_TRUE(check_tree(job, outcome).find("trace_count")->is_null());
  ASSERT_THAT(codes_of(outcome), testing::ElementsAre("unbounded-repeat"));
  EXPECT_THAT(outcome.findings.front().message, testing::HasSubstr("endless traces"));
  EXPECT_THAT(outcome.findings.front().fix, testing::Not(testing::IsEmpty()));
}

TEST(Scale, AnEndlessJobIsFollowedPastItsLastChange) {
  const std::vector<std::string> no_end{"data.train=10", "trainer.max_epochs=-1"};
  const auto with = [&no_end](const std::string& setting) {
    return check(job_of(ten_epochs, {no_end[0], no_end[1], setting}));
  };
  EXPECT_TRUE(with("faults.raise_at=val:1000000000000").result.fails_with(JobError::injected_failure));
  EXPECT_EQ(with("faults.stop_at=train:1000000000000").result.overview[Phase::train].batch_count(),
            1'000'000'000'001);
  EXPECT_THAT(traces_of(with("profiler.schedule.skip_first=1e12").result),
              testing::Contains("train:1000000000002-1000000000004"));
  EXPECT_THAT(codes_of(with("profiler.schedule.repeat=2")), testing::Contains("repeat-ignored"));
}

TEST(Scale, AnEndlessRecordingIsAnError) {
  const Check outcome = check(job_of("host: lightning\ntrainer: {max_epochs: -1}\ndata: {train: 1, val: 0}"));
  EXPECT_EQ(outcome.verdict(), Verdict::failed);
  EXPECT_THAT(codes_of(outcome), testing::Contains("records-everything"));
}

TEST(Scale, PastTheBudgetItCannotTell) {
  // The first two take a million epochs to recur.
  for (const Job& job :
       {job_of(endless, {"profiler.schedule.wait=1_000_000", "loop={steps: 300_007, epochs: 1e9}"}),
        job_of(ten_epochs, {"profiler.policy=safe", "profiler.schedule={wait: 1_000_000, repeat: 0}",
                            "data={train: 300_007, val: 0}", "trainer.max_epochs=-1"}),
        job_of(ten_epochs, {"data.train=1e15", "trainer.max_epochs=1e15"})}) {
    const Check outcome{simulate(job.scenario, {.budget = 100'000})};
    ASSERT_TRUE(outcome.result.unknown);
    EXPECT_EQ(outcome.result.unknown->kind, Unknown::Kind::over_budget);
    EXPECT_EQ(outcome.verdict(), Verdict::cannot_tell);
  }
}

TEST(Scale, AMillionUnevenEpochsOfHuggingFacesTrainerAreCounted) {
  const Result result = simulate(job_of(R"(
host: transformers
profiler: {schedule: {wait: 5, warmup: 1, active: 3, repeat: 1}}
transformers: {num_train_epochs: 1000000, gradient_accumulation_steps: 4, eval_strategy: steps, eval_steps: 7}
data: {train: 41, val: 8})")
                                     .scenario);
  EXPECT_EQ(result.overview[Phase::train].batch_count(), 41'000'000);
  // An epoch has 11 updates, and the last update is evaluated too.
  EXPECT_EQ(result.overview[Phase::val].batch_count(), 8 * (11'000'000 / 7 + 1));
}

TEST(Scale, AnEvaluationWindowHoldsOneBatchAStepWhateverAccumulates) {
  const Check outcome = check(job_of(R"(
host: transformers
profiler: {policy: safe, schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}}
transformers: {num_train_epochs: 1, gradient_accumulation_steps: 4, eval_strategy: epoch}
data: {train: 40, val: 8})"));
  EXPECT_THAT(traces_of(outcome.result), testing::ElementsAre("train:8-15", "val:2-3"));
  EXPECT_THAT(codes_of(outcome), testing::IsEmpty());
}

TEST(Scale, AHugeWindowIsOneSpan) {
  const Result result =
      simulate(job_of(endless, {"loop.steps=1e12", "profiler.schedule.active=1e12"}).scenario);
  EXPECT_THAT(traces_of(result), testing::ElementsAre("train:2-999999999999"));
}

}  // namespace
}  // namespace profsim
