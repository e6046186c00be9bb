#include <gmock/gmock.h>

#include "findings/rule.hpp"
#include "support/scratch.hpp"
#include "testing/test_run.hpp"

namespace profsim {
namespace {

/// The file after `--update`, which must then pass.
std::string after_update(const std::string& bytes, const std::string& name = "job.yaml") {
  const support::Scratch folder;
  const std::string path = folder.write(name, bytes);
  EXPECT_TRUE(run_scenario_file(path, true).at(0).updated) << bytes;
  EXPECT_EQ(run_scenario_file(path, false).at(0).verdict, Verdict::passed) << folder.read(name);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  return folder.read(name);
}

const std::string newest = std::to_string(newest_code_set());
const std::string stamp_line = "  code_set: " + newest + "\n";

const std::string one_trace =
    "# why\nhost: loop\nprofiler: {handler: tensorboard}  # here\nloop: {steps: 3}\n";

TEST(Update, ChangesOnlyTheKeysThatDiffer) {
  EXPECT_EQ(
      after_update("expect:\n  error: null  # fine\n  # the window\n  traces:\n  - batches: [train:9]\n\n"
                   "  trace_count: 1\n# the job\n" +
                   one_trace),
      "expect:\n  error: null  # fine\n  # the window\n  traces: [{batches: [\"train:0-2\"]}]\n\n"
      "  trace_count: 1\n# the job\n" +
          one_trace);
}

TEST(Update, KeepsACommentOnALineThatItReplaces) {
  EXPECT_EQ(after_update(one_trace + "expect:\n  trace_count: 5 # one a cycle\n"),
            one_trace + "expect:\n  # one a cycle\n  trace_count: 1\n");
}

TEST(Update, WritesAMissingBlock) {
  const std::string block =
      "expect:\n  error: null\n  warnings: []\n  traces: [{batches: [\"train:0-2\"]}]\n  findings: []\n" +
      stamp_line;
  EXPECT_EQ(after_update(one_trace), one_trace + block);
  EXPECT_EQ(after_update(one_trace + "expect:\n"), one_trace + block);
  EXPECT_EQ(after_update(one_trace + "expect: {}\n"), one_trace + block);
}

TEST(Update, KeepsTheEncodingAndLineEnds) {
  const std::string head = "\xEF\xBB\xBFhost: loop\r\nloop: {steps: 3}\r\nexpect:\r\n  trace_count: ";
  EXPECT_EQ(after_update(head + "5\r\n"), head + "0\r\n");
  const std::string latin = "# caf\xE9\nhost: loop\nloop: {steps: 3}\nexpect: {trace_count: ";
  EXPECT_EQ(after_update(latin + "5}\n"), latin + "0}\n");
}

TEST(Update, JsonStaysJson) {
  const std::string head = R"({"name": "a } # b", "host": "loop", "loop": {"steps": 3})";
  EXPECT_EQ(after_update(head + R"(, "expect": {"trace_count": 2}})", "job.json"),
            head + R"(, "expect": {"trace_count":0}})");
  EXPECT_EQ(
      after_update(head + "}", "job.json"),
      head +
          R"(, "expect": {"error":null,"warnings":[],"traces":[],"findings":["output-unused"],"code_set":)" +
          newest + "}}");
}

TEST(Update, WithdrawsAConfirmationThatNoLongerHolds) {
  const std::string head = one_trace + "expect:\n  confirmed: ";
  EXPECT_EQ(after_update(head + "torch 2.14.1\n  trace_count: 2\n"), head + "false\n  trace_count: 1\n");
  EXPECT_EQ(after_update(head + "torch 2.14.1\n  findings: [no-trace]\n"),
            head + "torch 2.14.1\n  findings: []\n" + stamp_line);
}

TEST(Update, StampsTheSetOfCodesAndKeepsTheRestOfTheBlock) {
  const std::string head = one_trace + "expect:\n  findings: [ ]  # healthy\n  trace_count: ";
  EXPECT_EQ(after_update(head + "2\n# end\n"), head + "1\n" + stamp_line + "# end\n");
  EXPECT_EQ(after_update(head + "2\n  code_set: 99\n"), head + "1\n" + stamp_line);

  const support::Scratch folder;
  EXPECT_FALSE(run_scenario_file(folder.write("holds.yaml", head + "1\n"), true).at(0).updated);
  const std::string job = one_trace + "expect: ";
  for (const std::string block :
       {"{findings: [], code_set: 0}", "{trace_count: 1, code_set: new}", "{code_set: 1}"}) {
    EXPECT_EQ(run_scenario_file(folder.write("bad.yaml", job + block), false).at(0).verdict,
              Verdict::bad_input)
        << block;
  }
}

TEST(Update, LeavesAloneWhatItCannotSafelyRewrite) {
  const support::Scratch folder;
  const std::vector<std::tuple<std::string, std::string, Verdict>> cases{
      {"lines.jsonl", R"({"host": "loop", "loop": {"steps": 3}, "expect": {"trace_count": 2}})",
       Verdict::failed},
      {"anchor.yaml", "expect:\n  trace_count: &n 3\nhost: loop\nloop: {steps: *n}\n", Verdict::bad_input},
      {"unknown.yaml", "host: lightning\nexpect: {trace_count: 2}\n", Verdict::cannot_tell},
  };
  for (const auto& [name, text, verdict] : cases) {
    EXPECT_EQ(run_scenario_file(folder.write(name, text), true).at(0).verdict, verdict) << name;
    EXPECT_EQ(folder.read(name), text);
  }
}

}  // namespace
}  // namespace profsim
