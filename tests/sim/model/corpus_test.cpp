#include "support/corpus.hpp"

#include <gmock/gmock.h>

#include "document/emit.hpp"
#include "findings/diagnose.hpp"
#include "hosts/simulate.hpp"
#include "result/result_tree.hpp"
#include "support/scratch.hpp"

namespace profsim {
namespace {

int expect_real_outcomes(const std::string& file) {
  return support::for_each_case(file, [](const support::CorpusCase& each) {
    const Node predicted = result_tree(simulate(each.scenario));
    for (const char* key : {"error", "warnings", "summary", "timeline", "traces"}) {
      EXPECT_EQ(to_json(*predicted.find(key)), to_json(*each.observed.find(key)))
          << key << " at " << each.where;
    }
  });
}

TEST(Corpus, MatchesTorch214) { EXPECT_EQ(expect_real_outcomes(support::corpus_files[0]), 1788); }
TEST(Corpus, MatchesTorch25) { EXPECT_EQ(expect_real_outcomes(support::corpus_files[1]), 398); }
TEST(Corpus, MatchesTorch111) { EXPECT_EQ(expect_real_outcomes(support::corpus_files[2]), 700); }

TEST(Corpus, FlagsExactlyTheListedStaleRanges) {
  Node flagged = Node::list();
  int line = 0;
  support::for_each_case(support::corpus_files[0], [&](const support::CorpusCase& each) {
    const Findings findings = diagnose(each.scenario, simulate(each.scenario));
    if (find_code(findings, Code::stale_range) != nullptr) flagged.push_back(Node::number(line));
    ++line;
  });
  const std::string listed =
      support::contents_of(support::source_folder / "tests/data/corpus/stale-range-lines.json");
  EXPECT_EQ(to_json(flagged), to_json(parse_json(listed, {})));
}

TEST(Corpus, FastForwardChangesNothing) {
  support::for_each_case(support::corpus_files[0], [](support::CorpusCase& each) {
    for (const PolicyKind policy : all_of<PolicyKind>) {
      each.scenario.profiler.policy = policy;
      EXPECT_TRUE(simulate(each.scenario) == simulate(each.scenario, {.fast_forward = false}))
          << name(policy) << " at " << each.where;
    }
  });
}

TEST(Corpus, ScenariosSurviveBeingWrittenAndRead) {
  support::for_each_case(support::corpus_files[1], [](const support::CorpusCase& each) {
    const std::string yaml = to_yaml(scenario_tree(each.scenario));
    EXPECT_TRUE(read_scenario(parse_yaml(yaml, {})) == each.scenario) << yaml;
  });
}

}  // namespace
}  // namespace profsim
