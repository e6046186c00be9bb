#include "planted_bugs.hpp"

#include <gtest/gtest.h>

#include "jobs.hpp"
#include "search/fuzz/any_job.hpp"
#include "search/fuzz/fuzz.hpp"
#include "search/verify/script_search.hpp"
#include "search/verify/verify.hpp"

namespace profsim::search_tests {

void PrintTo(const PlantedBug& bug, std::ostream* stream) { *stream << bug.name; }

namespace {

/// The example must show the bug, and only because of the bug.
bool shows(const std::vector<Counterexample>& examples, Property property, const Subject& faulty) {
  return std::ranges::any_of(examples, [&](const Counterexample& example) {
    return example.violation.property() == property &&
           faulty.checker(example.scenario).saw(example.violation) &&
           Subject{}.checker(example.scenario).violations().empty();
  });
}

/// The searches of `verify`, one at a time and cut short, until one finds the bug.
bool a_search_shows(Property property, const Subject& faulty) {
  const Bounds bounds{.state_count = 6000};
  std::vector<SearchedProfiler> profilers{{{.policy = PolicyKind::safe}, ActionPairs(4)}};
  for (const ScheduleSpec& schedule : bounds.numbered_schedules()) {
    profilers.push_back({{.policy = PolicyKind::safe, .schedule = schedule}});
  }
  return std::ranges::any_of(profilers, [&](const SearchedProfiler& profiler) {
    return shows(counterexamples_of(search_scripts(profiler, bounds, faulty)), property, faulty);
  });
}

class Planted : public testing::TestWithParam<PlantedBug> {};

TEST_P(Planted, IsCaught) {
  const PlantedBug& bug = GetParam();
  const Tables faulty_tables = bug.faulty_tables();
  const Subject faulty{{.tables = &faulty_tables}};
  const FuzzOutcome outcome =
      fuzz(AnyJob(PolicyKind::safe), {.seed = 1, .case_count = 1000, .subject = faulty});
  EXPECT_TRUE(shows(outcome.counterexamples, bug.broken, faulty)) << "by the fuzzer";
  EXPECT_TRUE(a_search_shows(bug.broken, faulty)) << "by verify";
}

INSTANTIATE_TEST_SUITE_P(Bug, Planted, testing::ValuesIn(bugs_in_tables()),
                         [](const auto& each) { return each.param.name; });

bool a_random_case_catches(const Tables& faulty_tables) {
  const AnyJob cases(PolicyKind::safe);
  const Subject faulty{{.tables = &faulty_tables}};
  Scenario scenario;
  for (std::uint64_t index = 0; index < 20'000; ++index) {
    cases.draw(Generator(1, index), scenario);
    if (!faulty.checker(scenario).violations().empty()) return true;
  }
  return false;
}

TEST(SafeTable, NeedsEveryRowAndEveryCommand) {
  tables().safe.for_each_row([](Action source, ActionEvent input, const ActionTable::Row& row) {
    SCOPED_TRACE(std::string(name(source)) + " -> " + std::string(name(input)));
    Tables faulty = tables();
    faulty.safe.row(source, input).reset();
    EXPECT_TRUE(a_random_case_catches(faulty));
    for (const Command& dropped : row.commands) {
      Commands& kept = faulty.safe.row(source, input).emplace(ActionTable::Row{row.target}).commands;
      for (const Command& command : row.commands) {
        if (&command != &dropped) kept.push_back(command);
      }
      EXPECT_TRUE(a_random_case_catches(faulty)) << "without " << name(dropped);
    }
  });
}

}  // namespace
}  // namespace profsim::search_tests
