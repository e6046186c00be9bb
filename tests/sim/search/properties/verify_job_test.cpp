#include "search/verify/verify_job.hpp"

#include <gmock/gmock.h>

#include <set>

#include "jobs.hpp"
#include "planted_bugs.hpp"
#include "search/verify/script_search.hpp"

namespace profsim::search_tests {
namespace {

Scenario job_with(const std::string& profiler) { return job("host: loop\nprofiler: " + profiler); }

const std::string large_numbers = "{skip_first: 100000, wait: 995, warmup: 2, active: 3, repeat: 50}";

std::set<std::string> causes_in(const Exploration& found) {
  std::set<std::string> causes;
  for (const auto& [violation, scenario] : found.shortest) causes.insert(violation.cause());
  return causes;
}

TEST(VerifyJob, ClosesOnLargeNumbers) {
  for (const std::string& schedule :
       {large_numbers, std::string("{wait: 0, warmup: 0, active: 1e9, repeat: 1e6}"),
        std::string("{wait: 1e15, warmup: 1e15, active: 11, skip_first_wait: 1}"), std::string("none"),
        std::string("{actions: [RECORD, NONE, WARMUP, RECORD_AND_SAVE]}")}) {
    const JobProof proof =
        verify_job(job_with("{policy: safe, schedule: " + schedule + "}"), {.bounds = {.phase_count = 1}});
    EXPECT_EQ(proof.obstacle, "");
    EXPECT_GT(proof.scripts.state_count, 100) << schedule;
    EXPECT_EQ(verdict_of(proof.scripts), Verdict::passed) << schedule;
  }
}

TEST(VerifyJob, FindsWhatASearchOfEveryStepDoes) {
  for (const std::string schedule : {"{skip_first: 5, wait: 6, warmup: 0, active: 2, repeat: 5}",
                                     "{wait: 0, warmup: 5, active: 13, skip_first: 1}"}) {
    const Scenario own = job_with("{handler: fixed_path, schedule: " + schedule + "}");
    const Bounds bounds{.phase_count = 1};
    const Exploration kept = verify_job(own, {.bounds = bounds}).scripts;
    const Exploration whole = search_scripts({own.profiler}, bounds, {});
    ASSERT_TRUE(kept.closed && whole.closed);
    EXPECT_LT(kept.state_count, whole.state_count);
    EXPECT_EQ(causes_in(kept), causes_in(whole)) << schedule;
  }
}

TEST(VerifyJob, CatchesEachPlantedBugThatItsScheduleReaches) {
  // These lie in rows that a schedule with a wait, a warm-up and a save never takes.
  const std::set<std::string> out_of_reach{"NoRowFromWarmupToNone", "NoRowFromSaveToWarmup",
                                           "MergesTwoCycles", "NoPrepareFromRecordToWarmup",
                                           "NoSaveFromRecordToNone"};
  const Scenario own = job_with("{policy: safe, schedule: " + large_numbers + "}");
  for (const PlantedBug& bug : bugs_in_tables()) {
    const Tables faulty_tables = bug.faulty_tables();
    const Subject faulty{{.tables = &faulty_tables}};
    const JobProof proof =
        verify_job(own, {.bounds = {.phase_count = 1, .state_count = 3000}, .subject = faulty});
    const bool is_caught =
        std::ranges::any_of(counterexamples_of(proof.scripts), [&](const Counterexample& each) {
          return faulty.checker(each.scenario).saw(each.violation) &&
                 Subject{}.checker(each.scenario).violations().empty();
        });
    EXPECT_EQ(is_caught, !out_of_reach.contains(bug.name)) << bug.name;
  }
}

TEST(VerifyJob, NeverPassesAJobWithNothingToSearch) {
  const JobProof invalid = verify_job(job_with("{schedule: {wait: 1, warmup: 1, active: 0}}"), {});
  EXPECT_THAT(invalid.obstacle, testing::HasSubstr("active is 0"));
  EXPECT_EQ(invalid.obstacle_verdict, Verdict::failed);
  const JobProof off = verify_job(job("host: lightning\nprofiler: {kind: simple}"), {});
  EXPECT_THAT(off.obstacle, testing::HasSubstr("no PyTorch profiler"));
  EXPECT_EQ(off.obstacle_verdict, Verdict::cannot_tell);
}

}  // namespace
}  // namespace profsim::search_tests
