#include <gmock/gmock.h>

#include "hosts/registry.hpp"
#include "jobs.hpp"
#include "scenario/generator.hpp"
#include "search/counterexamples/subject.hpp"
#include "support/corpus.hpp"
#include "support/scratch.hpp"

namespace profsim::search_tests {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(ScheduleOracle, AgreeWithTheShippedSchedule) {
  for (std::uint64_t index = 0; index < 300; ++index) {
    Generator generator(1, index);
    const ScheduleOptions options{generator.between(0, 3), generator.between(0, 3), generator.between(1, 4),
                                  generator.between(0, 3), generator.between(0, 3), generator.one_in(2)};
    Scenario scenario = find_host("loop")->blank;
    scenario.profiler.schedule = {ScheduleSpec::Kind::numbers,
                                  options.wait,
                                  options.warmup,
                                  options.active,
                                  options.repeat,
                                  options.skip_first,
                                  options.skip_first_wait ? 1 : 0};
    const ScheduleOracle oracle(scenario);
    const Schedule schedule(options);
    for (std::int64_t step = 0; step < 40; ++step) {
      const ScheduleOracle::Mark mark = oracle.at(step);
      ASSERT_EQ(mark.action, schedule.action_at(step)) << text_of(scenario) << " at " << step;
      ASSERT_EQ(mark.action, schedule.action_at(step + mark.step_count - 1));
    }
  }
}

TEST(Checker, FindsTheSafePolicyKeepsItsPromisesOnTheWholeCorpus) {
  int checked_count = 0;
  for (const std::string& file : support::corpus_files) {
    support::for_each_case(file, [&](support::CorpusCase& each) {
      each.scenario.profiler.policy = PolicyKind::safe;
      const Checker checker = Subject{}.checker(each.scenario);
      EXPECT_THAT(causes_of(checker), IsEmpty()) << each.where;
      checked_count += checker.is_conclusive() && !checker.was_refused() ? 1 : 0;
    });
  }
  EXPECT_GT(checked_count, 2700);
}

TEST(Checker, FindsNothingWrongWithTheUsualLoopOnPyTorch) {
  const Scenario usual =
      job("{host: loop, loop: {steps: 1000000000}, "
          "profiler: {schedule: {wait: 5, warmup: 1, active: 3, repeat: 2}, handler: tensorboard}}");
  EXPECT_THAT(causes_of(Subject{}.checker(usual)), IsEmpty());
}

TEST(Checker, SeesSkippedCyclesInsideAFastForward) {
  const Scenario endless =
      job("{host: lightning, trainer: {max_epochs: 1}, data: {train: 100000000000000}, "
          "profiler: {schedule: {wait: 2, warmup: 1, active: 3, repeat: 5000000000}}}");
  EXPECT_THAT(causes_of(Subject{}.checker(endless)), ElementsAre("trainer-cycle-skipped-after-first-save"));
}

TEST(Checker, SeesInEachFoundScenarioTheCauseThatItIsNamedFor) {
  int file_count = 0;
  for (const auto& file : std::filesystem::directory_iterator(support::source_folder / "scenarios/found")) {
    const Scenario found = job(support::contents_of(file.path()));
    EXPECT_THAT(causes_of(Subject{}.checker(found)), testing::Contains(file.path().stem().string()));
    ++file_count;
  }
  EXPECT_GE(file_count, 83);
}

TEST(Checker, HasEachPropertyInTheManual) {
  const std::string page = support::contents_of(support::source_folder / "docs/reference/properties.md");
  for (const Property property : all_of<Property>) {
    EXPECT_THAT(page, testing::HasSubstr("| `" + std::string(name(property)) + "` |"));
  }
}

/// Plays a safe policy's part by hand, for faults that no change to a table can cause.
class Testimony : public testing::Test {
 protected:
  /// A window of two steps, both of which held a batch, and whose recording has stopped.
  void run_window(bool stop_succeeds = true) {
    checker.called(Call::start, 1);
    checker.recorder_called(RecorderEvent::prepare, true);
    checker.recorder_called(RecorderEvent::start, true);
    checker.range_opened(RangeKind::batch);
    for (const std::int64_t index : {0, 1}) {
      checker.batches_ran({{Phase::train, index, 1}});
      checker.called(Call::step, 1);
    }
    checker.recorder_called(RecorderEvent::stop, stop_succeeds);
  }

  std::vector<std::string> causes_on_saving(const Window& window) {
    Checker copy = checker;
    copy.saved(Destination::new_file, &window);
    copy.job_ended();
    return causes_of(copy);
  }

  const Scenario scenario =
      job("{host: script, script: [], profiler: {policy: safe, schedule: {wait: 0, warmup: 0, active: 2}}}");
  const Window whole{Phase::train, 0, 0, 2};
  Checker checker{scenario};
};

TEST_F(Testimony, EachLabelOfAWindowIsChecked) {
  run_window();
  EXPECT_THAT(causes_on_saving(whole), IsEmpty());
  for (const Window& wrong :
       {Window{Phase::val, 0, 0, 2}, Window{Phase::train, 1, 0, 2}, Window{Phase::train, 0, 1, 1},
        Window{Phase::train, 0, 0, 1}, Window{Phase::train, 0, 0, 3}}) {
    EXPECT_THAT(causes_on_saving(wrong), ElementsAre("wrong-steps"));
  }
  EXPECT_THAT(causes_on_saving({Phase::train, 0, 0, 2, true}), ElementsAre("wrong-partial-flag"));
}

TEST_F(Testimony, ALossNeedsAFailure) {
  run_window();
  checker.lost(whole, Loss::write_failed);
  EXPECT_THAT(causes_of(checker), ElementsAre("false-loss"));
}

TEST_F(Testimony, AFailureNeedsItsLossReported) {
  run_window(false);
  EXPECT_THAT(causes_on_saving(whole), ElementsAre("not-written"));
  checker.job_ended();
  EXPECT_THAT(causes_of(checker), ElementsAre("not-written"));
}

TEST_F(Testimony, ARangeMustCloseBeforeItsRecordingStops) {
  run_window();
  checker.range_closed(RangeKind::batch);
  EXPECT_THAT(causes_of(checker), ElementsAre("stale-batch-range"));
}

TEST_F(Testimony, MisuseMustBeReported) {
  checker.called(Call::stop, 1);
  checker.job_ended();
  EXPECT_THAT(causes_of(checker), ElementsAre("silent-misuse"));
}

}  // namespace
}  // namespace profsim::search_tests
