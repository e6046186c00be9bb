#include <gmock/gmock.h>

#include "document/parse.hpp"
#include "support/command.hpp"

namespace profsim {
namespace {

using support::run_profsim;
using support::Scratch;
using testing::AllOf;
using testing::HasSubstr;

const std::string two_traces = R"(host: loop
profiler: {schedule: {wait: 1, warmup: 1, active: 3}, handler: tensorboard}
loop: {steps: 10}
)";

TEST(TestCommand, ShowsADiffOfWhatFailsAndGoesOn) {
  const Scratch folder;
  folder.write("a/wrong.yaml",
               two_traces + "expect:\n  traces: [{batches: [train:2-4]}, {batches: [train:6-9]}]\n");
  folder.write("right.yml",
               two_traces + "expect: {traces: [{steps: [2, 3, 4]}, {batches: [train:7, train:8-9]}]}\n");
  const auto run = run_profsim(folder, {"test", "."});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.out, AllOf(HasSubstr("wrong.yaml:5:3"),
                             HasSubstr("- {batches: [\"train:6-9\"]}\n    + {batches: [\"train:7-9\"]}"),
                             HasSubstr("1 passed, 1 failed")));
}

TEST(TestCommand, AnExpectedErrorPassesAndFindingsAreAnExactSet) {
  const Scratch folder;
  const std::string failing =
      "host: script\nscript: [key_averages]\nexpect:\n  error: no-profile\n  findings: ";
  EXPECT_EQ(
      run_profsim(folder, {"test", folder.write("a.yaml", failing + "[no-trace, job-fails]")}).exit_code, 0);
  EXPECT_EQ(run_profsim(folder, {"test", folder.write("a.yaml", failing + "[job-fails]")}).exit_code, 1);
}

TEST(TestCommand, NothingToTestIsNeverAPass) {
  const Scratch folder;
  EXPECT_EQ(run_profsim(folder, {"test", "."}).exit_code, 2);
  EXPECT_EQ(run_profsim(folder, {"test", "absent"}).exit_code, 2);
  EXPECT_EQ(run_profsim(folder, {"test", folder.write("a.yaml", two_traces)}).exit_code, 2);
  EXPECT_EQ(run_profsim(folder, {"test", folder.write("a.yaml", two_traces + "expect: {}")}).exit_code, 2);
  EXPECT_THAT(run_profsim(folder, {"test", folder.write("a.yaml", two_traces + "expect: {trace: []}")}).err,
              HasSubstr("did you mean 'traces'?"));
  EXPECT_EQ(
      run_profsim(folder, {"test", folder.write("a.yaml", "host: loop\nexpect: {error: null}")}).exit_code,
      3);
}

TEST(TestCommand, AUsersTextStaysTextInEveryFormat) {
  const Scratch folder;
  folder.write("a,b.yaml",
               two_traces + R"(name: "<a & \"b\">\x01\n::error::100%")" + "\nexpect: {trace_count: 9}\n");
  const auto run =
      run_profsim(folder, {"test", "a,b.yaml", "--format", "github", "--junit", "out/junit.xml"});
  EXPECT_THAT(run.out,
              testing::StartsWith(
                  "::error file=a%2Cb.yaml,line=5,col=10,title=<a & \"b\">%01%0A%3A%3Aerror%3A%3A100%25::"));
  EXPECT_EQ(std::count(run.out.begin(), run.out.end(), '\n'), 2);
  EXPECT_THAT(folder.read("out/junit.xml"),
              AllOf(HasSubstr("name=\"&lt;a &amp; &quot;b&quot;&gt;\uFFFD&#10;::error::100%\""),
                    HasSubstr(R"(tests="1" failures="1" errors="0")")));
  const Node json = parse_json(run_profsim(folder, {"test", ".", "--format", "json"}).out, {});
  EXPECT_EQ(json.find_path("scenarios.0.name")->text, "<a & \"b\">\x01\n::error::100%");
}

TEST(TestCommand, UpdateCannotReachTheCorpus) {
  const Scratch folder;
  std::ifstream corpus(PROFSIM_SOURCE_DIR "/tests/data/corpus/torch-2.5.1-lightning-2.6.6.jsonl");
  std::string line;
  ASSERT_TRUE(std::getline(corpus, line));
  folder.write("corpus.jsonl", line);
  EXPECT_EQ(run_profsim(folder, {"test", ".", "--update"}).exit_code, 2);
  EXPECT_EQ(folder.read("corpus.jsonl"), line);
}

}  // namespace
}  // namespace profsim
