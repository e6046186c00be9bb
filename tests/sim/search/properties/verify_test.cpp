#include "search/verify/verify.hpp"

#include <gmock/gmock.h>

#include "jobs.hpp"
#include "search/fuzz/any_job.hpp"
#include "search/verify/script_search.hpp"

namespace profsim::search_tests {
namespace {

Exploration search_every_custom_schedule(PolicyKind policy, std::int64_t phase_count) {
  return search_scripts({{.policy = policy, .handler = Handler::tensorboard}, ActionPairs(4)},
                        {.phase_count = phase_count}, {});
}

TEST(Verify, ClosesOnTheSafePolicyAndTakesEveryRow) {
  const Exploration found = search_every_custom_schedule(PolicyKind::safe, 1);
  EXPECT_EQ(verdict_of(found), Verdict::passed);
  for (const RowCoverage::Row& row : found.rows.rows(PolicyKind::safe)) EXPECT_TRUE(row.reached) << row.text;
}

TEST(Verify, NeverPassesASearchThatDidNotClose) {
  const Exploration found = verify_custom_schedules({.bounds = {.state_count = 100}});
  EXPECT_FALSE(found.closed);
  EXPECT_EQ(verdict_of(found), Verdict::cannot_tell);
}

TEST(Verify, GivesUpOnACounterThatItCannotKeep) {
  const ScheduleSpec slow{ScheduleSpec::Kind::numbers, 200, 0, 1};
  const Exploration found =
      search_scripts({{.policy = PolicyKind::safe, .schedule = slow}}, {.phase_count = 1}, {});
  EXPECT_EQ(verdict_of(found), Verdict::cannot_tell);
}

/// Random scripts are run with no reduction, so they would show a violation or a short cut that it had
/// hidden.
TEST(Verify, FindsEachViolationThatARandomScriptDoesByAPathAsShort) {
  const Exploration found = search_every_custom_schedule(PolicyKind::upstream, 2);
  ASSERT_TRUE(found.closed);
  EXPECT_EQ(text_of(found.shortest.at({Symptom::start_out_of_order, Trigger::unprepared_warmup})),
            "{host: script, profiler: {schedule: {actions: [RECORD, WARMUP, NONE]}, handler: tensorboard}, "
            "script: [start, step, step]}");

  const AnyJob cases(PolicyKind::upstream);
  Scenario scenario;
  int compared_count = 0;
  for (std::uint64_t index = 0; index < 30'000; ++index) {
    cases.draw(Generator(3, index), scenario);
    if (!runs_script(scenario) || scenario.profiler.schedule.actions.empty()) continue;
    scenario.stack = {};
    scenario.profiler = {.schedule = scenario.profiler.schedule, .handler = Handler::tensorboard};
    const Checker checker = Subject{}.checker(scenario);
    for (const Violation& violation : checker.violations()) {
      ASSERT_TRUE(found.shortest.contains(violation)) << violation.cause() << " in " << text_of(scenario);
      EXPECT_LE(script_of(found.shortest.at(violation)).size(), script_of(scenario).size())
          << text_of(scenario);
      ++compared_count;
    }
  }
  EXPECT_GT(compared_count, 1000);
}

TEST(Verify, FindsLightningsFaultsAndNoneInTheSafePolicy) {
  VerifyOptions options{.bounds = {0, 0, 1, 0, 0, 1, 1000, 3, 1, 2}};
  const Exploration safe = verify_trainer_jobs(options);
  EXPECT_GT(safe.job_count, 3000);
  EXPECT_EQ(verdict_of(safe), Verdict::passed);

  options.policy = PolicyKind::upstream;
  EXPECT_TRUE(
      verify_trainer_jobs(options).shortest.contains({Symptom::stale_batch_range, Trigger::none, true}));
}

}  // namespace
}  // namespace profsim::search_tests
