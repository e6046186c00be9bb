#include <gtest/gtest.h>

#include "hosts/simulate.hpp"
#include "jobs.hpp"
#include "search/counterexamples/subject.hpp"
#include "search/fuzz/any_job.hpp"

namespace profsim::search_tests {
namespace {

template <class Visit>
void for_each_random_job(std::uint64_t count, Visit visit) {
  for (const PolicyKind policy : all_of<PolicyKind>) {
    const AnyJob cases(policy);
    Scenario scenario;
    for (std::uint64_t index = 0; index < count; ++index) {
      cases.draw(Generator(7, index), scenario);
      visit(scenario);
    }
  }
}

TEST(Determinism, FastForwardChangesNeitherTheResultNorTheViolations) {
  const auto sorted_causes = [](const Scenario& scenario, bool fast_forward) {
    std::vector<std::string> causes = causes_of(Subject{{.fast_forward = fast_forward}}.checker(scenario));
    std::ranges::sort(causes);
    return causes;
  };
  for_each_random_job(4000, [&](const Scenario& scenario) {
    EXPECT_TRUE(simulate(scenario) == simulate(scenario, {.fast_forward = false})) << text_of(scenario);
    EXPECT_EQ(sorted_causes(scenario, true), sorted_causes(scenario, false)) << text_of(scenario);
  });
}

TEST(Determinism, ARandomJobSurvivesBeingWrittenAndRead) {
  for_each_random_job(300, [](const Scenario& scenario) {
    const std::string yaml = to_yaml(scenario_tree(scenario));
    EXPECT_TRUE(job(yaml) == scenario) << yaml;
  });
}

}  // namespace
}  // namespace profsim::search_tests
