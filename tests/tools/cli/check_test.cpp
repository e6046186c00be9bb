#include <gmock/gmock.h>

#include "document/parse.hpp"
#include "report/check_report.hpp"
#include "support/command.hpp"

namespace profsim {
namespace {

using support::run_profsim;
using support::Scratch;
using testing::HasSubstr;
using testing::Not;

const std::string repeating_job = R"(host: lightning
profiler:
  schedule: {wait: 2, warmup: 1, active: 3, repeat: 5}
trainer: {max_epochs: 1}
data: {train: 20}
)";

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

TEST(CheckCommand, ExitCodesFollowTheVerdict) {
  const Scratch folder;
  const auto exit_code = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"check", "-"});
    return run_profsim(folder, arguments, repeating_job).exit_code;
  };
  EXPECT_EQ(exit_code({}), 0);
  EXPECT_EQ(exit_code({"--strict"}), 1);
  EXPECT_EQ(exit_code({"--set", "data.train=1"}), 1);
  EXPECT_EQ(exit_code({"--set", "data.trian=1"}), 2);
  EXPECT_EQ(exit_code({"--no-such-flag"}), 2);
  EXPECT_EQ(exit_code({"--format", "xml"}), 2);
  EXPECT_EQ(exit_code({"missing.yaml"}), 2);
  EXPECT_EQ(exit_code({"--set", "data.train=unknown"}), 3);
  EXPECT_THAT(run_profsim(folder, {"chek"}).err, HasSubstr("did you mean 'check'?"));
}

TEST(CheckCommand, LaterFilesOverlayEarlierOnesAndSettingsComeLast) {
  const Scratch folder;
  folder.write("base.yaml", repeating_job);
  folder.write("more.json", R"({"profiler": {"schedule": {"wait": 4, "active": 9}}})");
  EXPECT_THAT(run_profsim(folder, {"check", "--set", "profiler.schedule.active=2", "base.yaml", "more.json",
                                   "--format=json"})
                  .out,
              HasSubstr(R"("traces":[{"batches":["train:5-6"],"steps":[5,6]}])"));
}

TEST(CheckCommand, ABadLineKeepsItsPlaceAndTheWorstExitWins) {
  const Scratch folder;
  folder.write(
      "jobs.jsonl",
      "{\"host\": \"lightning\"}\n\n{\"host\": 3,\n{\"host\": \"loop\", \"loop\": {\"steps\": 0}}\n");
  const auto run = run_profsim(folder, {"check", "jobs.jsonl", "--format", "json"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(lines_of(run.out), testing::ElementsAre(HasSubstr(R"("set":"data.train")"),
                                                      testing::StartsWith(R"({"input_error":"jobs.jsonl:3:)"),
                                                      HasSubstr("no-trace")));
  EXPECT_THAT(run.err, HasSubstr("jobs.jsonl:3:"));
}

TEST(CheckCommand, TheReportFitsEightyColumnsAtAnyScale) {
  const Scratch folder;
  for (const std::string train : {"20", "200", "20_000_000"}) {
    const std::string report =
        run_profsim(folder, {"check", "-", "--set", "data.val=9", "--set", "data.train=" + train},
                    repeating_job)
            .out;
    EXPECT_THAT(lines_of(report), testing::Each(testing::SizeIs(testing::Le(80)))) << report;
    EXPECT_LT(lines_of(report).size(), 50);
    EXPECT_THAT(report, Not(HasSubstr("\x1b")));
  }
  EXPECT_THAT(
      run_profsim(folder, {"check", "-"}, repeating_job).out,
      testing::AllOf(HasSubstr("  train      0-19  ..wRRS..............\n"),
                     HasSubstr("epoch 0, batch 3-5, optimizer step 3-5"), HasSubstr("--> <stdin>:3:45")));
}

TEST(CheckCommand, ALongPhaseShowsWhereItsWindowIs) {
  const Job job = load_job({{repeating_job, Position::in("job")}},
                           {"data.train=6e7", "profiler.schedule.skip_first=30_500_000"});
  // At 2^20 batches to a mark, there are 58 marks, and the window is in the one numbered 29.
  EXPECT_THAT(check_text(job, check(job), {}),
              HasSubstr(" " + std::string(29, '.') + "S" + std::string(28, '.') + "\n"));
}

TEST(CheckCommand, ColourAddsNothingButColour) {
  const Job job = load_job({{repeating_job, Position::in("job")}});
  std::string coloured = check_text(job, check(job), {.colour = true});
  EXPECT_THAT(coloured, HasSubstr("\x1b["));
  for (std::size_t at = 0; (at = coloured.find('\x1b')) != std::string::npos;) {
    coloured.erase(at, coloured.find('m', at) - at + 1);
  }
  EXPECT_EQ(coloured, check_text(job, check(job), {}));
}

TEST(CheckCommand, AUsersTextStaysText) {
  const Scratch folder;
  const std::string named = repeating_job + R"(name: "a\"b\n\e[31m")";
  EXPECT_EQ(
      parse_json(run_profsim(folder, {"check", "-", "--format", "json"}, named).out, {}).find("name")->text,
      "a\"b\n\x1b[31m");
  EXPECT_THAT(run_profsim(folder, {"check", "-"}, named).out, HasSubstr("a\"b\\x0a\\x1b[31m"));
}

TEST(ExplainCommand, KnowsEveryCodeAndSuggestsANearOne) {
  const Scratch folder;
  const std::string all = run_profsim(folder, {"explain"}).out;
  for (const Code code : all_of<Code>) EXPECT_THAT(all, HasSubstr(std::string(name(code))));
  EXPECT_THAT(run_profsim(folder, {"explain", "Stale-Range"}).out, HasSubstr("freed"));
  const auto wrong = run_profsim(folder, {"explain", "stale-rnage"});
  EXPECT_EQ(wrong.exit_code, 2);
  EXPECT_THAT(wrong.err, HasSubstr("did you mean 'stale-range'?"));
}

}  // namespace
}  // namespace profsim
