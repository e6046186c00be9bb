#include "query/sweep.hpp"

#include <gmock/gmock.h>

#include <iostream>
#include <map>

#include "hosts/simulate.hpp"
#include "long_jobs.hpp"

namespace profsim::search_tests {
namespace {

using Classes = SweepOptions::Classes;

Job loaded(const std::string& yaml) { return load_job({{yaml, Position::in("job.yaml")}}); }

const std::string every_hundred = R"(
host: torchtitan
profiler: {schedule: {wait: 96, warmup: 3, active: 1}}
torchtitan: {steps: 1_000_000_000})";

TEST(SweepByClasses, EqualsOneRunForEachCheckpoint) {
  LongJobs jobs(16);
  std::map<std::string_view, std::int64_t> spared_counts;
  std::int64_t compared_count = 0;
  for (std::uint64_t index = 0; index < case_count(500); ++index) {
    const Scenario scenario = jobs.draw(index);
    if (host_of(scenario).training.resumes == Checkpoints::none) continue;
    // Each checkpoint's run is as long as the job.
    if (simulate(scenario, {.fast_forward = false, .budget = index % 16 < 2 ? 1500 : 300}).unknown) continue;
    const Job job = loaded(to_flow(scenario_tree(scenario)));
    const auto interval = index % 3 == 0 ? std::optional<std::int64_t>(1 + index % 7) : std::nullopt;
    const Sweep each =
        sweep(job, interval, {.classes = Classes::none, .run = {.patience = Schedule::forever / 16}});
    // Both kinds, since jobs this short would seldom choose neighbours.
    for (const Classes classes : {Classes::neighbours, Classes::periods}) {
      const Sweep quick = sweep(job, interval, {.classes = classes, .run = {.patience = 0}});
      ASSERT_EQ(to_json(sweep_tree(quick)), to_json(sweep_tree(each)))
          << "case " << index << ", kind " << static_cast<int>(classes) << ": " << text_of(scenario);
      ASSERT_EQ(quick.fresh, each.fresh) << text_of(scenario);
      spared_counts[host_of(scenario).name()] += each.run_count - quick.run_count;
    }
    ++compared_count;
  }
  for (const RegisteredHost& host : all_hosts()) {
    if (host.training.resumes == Checkpoints::none) continue;
    EXPECT_GT(spared_counts[host.name()], 0) << host.name();
  }
  std::cout << compared_count << " sweeps compared\n";
}

TEST(SweepByClasses, ASkipOfOnePeriodHidesNoLaterLoss) {
  const Job job = loaded(R"(
host: lightning
profiler: {policy: safe, schedule: {actions: [RECORD, RECORD_AND_SAVE, WARMUP]}}
trainer: {max_epochs: 7}
data: {train: 49, val: 98}
faults: {device_gives_up_at: "train:47"})");
  const Sweep found = sweep(job, 2, {.run = {.patience = 0}});
  ASSERT_EQ(found.groups.size(), 3);
  EXPECT_THAT(found.groups[0].checkpoints, testing::ElementsAre(LoggedSteps{50, 244}, LoggedSteps{248, 294}));
  EXPECT_THAT(found.groups[1].example, testing::StartsWith("later on it captures global step 48, 51-52"));
}

TEST(SweepByClasses, CountsWindowsThatFollowOneAnotherIntoOneFile) {
  const Sweep found = sweep(loaded(R"(
host: loop
profiler: {schedule: {actions: [RECORD_AND_SAVE]}, handler: fixed_path}
loop: {steps: 253, step_every: 21, resume_step: 0})"),
                            1);
  ASSERT_EQ(found.groups.size(), 3);
  EXPECT_EQ(found.groups[0].count, 12);
  EXPECT_EQ(found.groups[2].count, 12);
}

TEST(SweepByClasses, CostDoesNotFollowCheckpoints) {
  const Sweep found = sweep(loaded(every_hundred), 50);
  ASSERT_EQ(found.groups.size(), 1);
  EXPECT_EQ(found.groups.front().count, 19'999'999);
  EXPECT_LT(found.run_count, 300);

  const Sweep epochs =
      sweep(loaded("host: lightning\ntrainer: {max_epochs: 3}\ndata: {train: 1e9, val: 8}"), 1);
  EXPECT_EQ(epochs.cannot_tell, "");
  EXPECT_LT(epochs.run_count, 600);
}

TEST(SweepByClasses, OneThatCannotFitItsBudgetStopsEarly) {
  const Sweep found = sweep(loaded(R"(
host: lightning
profiler: {policy: safe, schedule: {wait: 996, warmup: 1, active: 12}}
trainer: {max_epochs: 9}
data: {train: 50021, val: 7}
faults: {fail_stop_at: "train:400000"})"),
                            1, {.budget = 1'000'000});
  EXPECT_THAT(found.cannot_tell, testing::HasSubstr("past its budget"));
  EXPECT_THAT(found.run_count, testing::AllOf(testing::Gt(10), testing::Lt(100)));
  EXPECT_EQ(found.verdict(false), Verdict::cannot_tell);
}

TEST(SweepByClasses, AnInterruptedOneGivesWhatIsKnown) {
  int run_count = 0;
  const auto carry_on = [&run_count](std::int64_t /*sorted_count*/, std::int64_t /*count*/) {
    return ++run_count < 200;
  };
  const Sweep found = sweep(loaded(every_hundred), 1, {.carry_on = carry_on});
  ASSERT_EQ(found.groups.size(), 1);
  const std::int64_t known_count = found.groups.front().count;
  EXPECT_THAT(found.groups.front().checkpoints, testing::ElementsAre(LoggedSteps{1, known_count}));
  EXPECT_EQ(found.cannot_tell,
            "from resume_step " + std::to_string(known_count + 1) + " on, the sweep was interrupted");
  EXPECT_EQ(found.verdict(false), Verdict::cannot_tell);
}

}  // namespace
}  // namespace profsim::search_tests
