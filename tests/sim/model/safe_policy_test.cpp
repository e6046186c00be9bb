#include <gmock/gmock.h>

#include "hosts/simulate.hpp"
#include "sim/model/jobs.hpp"

namespace profsim {
namespace {

using testing::ElementsAre;

Result run_safely(const std::string& yaml, std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(),
                  {"profiler.policy=safe", "profiler.schedule={wait: 1, warmup: 1, active: 3, repeat: 2}"});
  return simulate(job_of(yaml, settings).scenario);
}

const std::string two_phases = "host: lightning\ntrainer: {max_epochs: 2}\ndata: {train: 4, val: 5}";

TEST(SafePolicy, EachPhaseKeepsItsOwnCountAndAWindowResumesAfterAPhaseChange) {
  EXPECT_THAT(traces_of(run_safely(two_phases)),
              ElementsAre("train:2-3~", "val:2-4", "train:4~", "train:7~", "val:7-9"));
}

TEST(SafePolicy, AnExceptionDeliversTheOpenWindow) {
  const Result result = run_safely(two_phases, {"faults.raise_at=val:4"});
  EXPECT_THAT(traces_of(result), ElementsAre("train:2-3~", "val:2-4~"));
  EXPECT_TRUE(result.fails_with(JobError::injected_failure));
}

TEST(SafePolicy, AResumedRunGoesOnFromTheCheckpointsCounts) {
  EXPECT_THAT(traces_of(run_safely(two_phases, {"resume_epoch=1"})),
              ElementsAre("train:0~", "train:3~", "val:2-4"));
  EXPECT_THAT(traces_of(run_safely("host: loop\nloop: {steps: 9, resume_step: 4}")),
              ElementsAre("train:0~", "train:3-5"));
}

TEST(SafePolicy, TheLastStepOfALoopMakesNoEmptyTrace) {
  EXPECT_THAT(traces_of(run_safely("host: loop\nloop: {steps: 7}")), ElementsAre("train:2-4"));
  const Result cut = run_safely("host: loop\nloop: {steps: 4}");
  EXPECT_THAT(traces_of(cut), ElementsAre("train:2-3~"));
  EXPECT_TRUE((cut.traces.at(0).steps == std::vector<StepRun>{{2, 2}}));
}

TEST(SafePolicy, MisuseIsReportedAndChangesNothing) {
  const Result result = run_safely(
      "host: script\nscript: [stop, step, start, start, batch, step, batch, step, batch, "
      "export_chrome_trace, stop, stop]");
  EXPECT_FALSE(result.failure);
  EXPECT_THAT(traces_of(result), ElementsAre("train:2~"));
  EXPECT_EQ(result.ignored_call_counts[Call::stop], 2);
  EXPECT_EQ(result.ignored_call_counts[Call::start], 1);
  EXPECT_EQ(result.ignored_call_counts[Call::step], 1);
}

TEST(SafePolicy, AFailureLosesOneWindowAndNotTheJob) {
  for (const std::string fault : {"fail_prepare_at=train:0", "fail_start_at=train:0", "fail_stop_at=train:0",
                                  "fail_handler_at=train:0", "device_gives_up_at=train:2"}) {
    const Result result = run_safely("host: loop\nloop: {steps: 12}", {"faults." + fault});
    EXPECT_FALSE(result.failure) << fault;
    EXPECT_THAT(traces_of(result), ElementsAre("train:7-9")) << fault;
    EXPECT_EQ(result.lost_to_fault.first.batches.text(), "train:2-4") << fault;
  }
}

TEST(SafePolicy, AnInvalidScheduleIsRefusedBeforeTheFirstBatch) {
  const Result result = run_safely(two_phases, {"profiler.schedule.active=0"});
  EXPECT_TRUE(result.fails_with(JobError::invalid_schedule));
  EXPECT_EQ(result.batch_count(), 0);
}

}  // namespace
}  // namespace profsim
