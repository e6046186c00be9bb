// What the scripts do on real PyTorch is tested in tests/tools/python, and by conformance.
#include <gmock/gmock.h>

#include <algorithm>

#include "support/command.hpp"

namespace profsim {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string loop_job =
    "host: loop\nloop: {steps: 9}\nprofiler: {handler: tensorboard, schedule: {wait: 1, warmup: 1, active: "
    "2}}\n";
const std::string lightning_job = "host: lightning\ntrainer: {max_epochs: 1}\ndata: {train: 20}\n";

support::CommandRun repro(const std::string& scenario, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"repro", "-"});
  return support::run_profsim(support::Scratch(), flags, scenario);
}

TEST(Repro, PutsThePredictionInTheHeader) {
  const support::CommandRun run = repro(loop_job);
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, HasSubstr("# Predicted on torch 2.14.1:\n#   the job runs to its end\n#   2 traces\n"
                                 "#     1. train:2-3\n#     2. train:6-7\n"));
  EXPECT_THAT(run.out, HasSubstr("schedule=torch.profiler.schedule(wait=1, warmup=1, active=2)"));
  EXPECT_THAT(run.out, Not(HasSubstr("import profsim")));
}

TEST(Repro, CoversEveryFoundingScenarioInAShortScript) {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(PROFSIM_SOURCE_DIR "/scenarios/founding")) {
    const support::CommandRun run = repro(support::contents_of(file.path()));
    EXPECT_EQ(run.exit_code, 0) << file.path() << run.err;
    EXPECT_LT(std::ranges::count(run.out, '\n'), 110) << file.path();
    ++count;
  }
  EXPECT_GE(count, 5);
}

TEST(Repro, GuardsTheRecorderOnlyWhenAskedOrWhenMisuseIsPredicted) {
  const std::string guard = R"(guard("start_trace", "prepared", "recording"))";
  EXPECT_THAT(repro(loop_job).out, Not(HasSubstr(guard)));
  EXPECT_THAT(repro(loop_job, {"--guard"}).out, HasSubstr(guard));
  EXPECT_THAT(repro("host: script\nscript: [start, start]\n").out, HasSubstr(guard));
}

TEST(Repro, FoldsRepeatedCallsIntoALoop) {
  EXPECT_THAT(
      repro("host: script\nscript: [start, batch, step, batch, step, batch, step, batch, stop]\n").out,
      HasSubstr("profiler.start()\nfor _ in range(3):\n    run_batch(\"train\")\n    profiler.step()\n"
                "run_batch(\"train\")\nprofiler.stop()\n"));
}

TEST(Repro, KeepsAShareApartFromACount) {
  EXPECT_THAT(repro(lightning_job, {"--set", "trainer.limit_train_batches=1.0"}).out,
              HasSubstr("limit_train_batches=1.0,"));
  EXPECT_THAT(repro(lightning_job, {"--set", "trainer.limit_train_batches=1"}).out,
              HasSubstr("limit_train_batches=1,"));
}

TEST(Repro, RunsASafeLoopWithProfsimTorch) {
  const std::string script = repro("host: loop\nloop: {steps: 3}\nprofiler: {policy: safe}\n").out;
  EXPECT_THAT(script, HasSubstr("import profsim.torch\n"));
  EXPECT_THAT(script, HasSubstr("with profsim.torch.profile("));
}

TEST(Repro, SpellsOutTheRepeatOfScheduledProfiler) {
  EXPECT_THAT(repro(lightning_job + "profiler: {policy: safe}\n").out,
              HasSubstr("ScheduledProfiler(dirpath=folder, wait=1, warmup=1, active=3, repeat=0)"));
}

TEST(Repro, KeepsTheScenariosTextInCommentsAndStrings) {
  const std::string text = R"yaml(
name: "coding: utf-7\nprint(1)\rprint(2)"
profiler: {extra_arguments: {"a\"): print(3)\n": true}}
)yaml";
  const std::string script = repro(lightning_job + text).out;
  EXPECT_THAT(script, HasSubstr("\n#\n# Name: coding: utf-7\\x0aprint(1)\\x0dprint(2)\n"));
  EXPECT_THAT(script, HasSubstr(R"(**{"a\"): print(3)\n": True})"));
}

TEST(Repro, RefusesWhatAScriptCannotExpress) {
  for (const auto& [scenario, cause] : std::vector<std::pair<std::string, std::string>>{
           {loop_job + "faults: {fail_start_at: \"train:1\"}\n", "faults.fail_start_at"},
           {"host: script\nscript: [start, device_gives_up]\n", "the call device_gives_up"},
           {"host: torchtitan\n", "a job of torchtitan"},
           {"host: lightning\n", "--set data.train="}}) {
    const support::CommandRun run = repro(scenario);
    EXPECT_EQ(run.exit_code, 3) << scenario;
    EXPECT_EQ(run.out, "") << scenario;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
}

TEST(Repro, ReadsATrainersOwnConfig) {
  const std::string config = R"yaml(
trainer:
  max_epochs: 1
  profiler:
    class_path: lightning.pytorch.profilers.PyTorchProfiler
    init_args: {dirpath: elsewhere, filename: run}
    dict_kwargs: {schedule: torch.profiler.schedule}
)yaml";
  const support::CommandRun run = repro(config);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr(R"(PyTorchProfiler(dirpath=folder, schedule="torch.profiler.schedule"))"));
}

TEST(Repro, NamesBadInput) {
  const support::CommandRun run = repro("host: lop\n");
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("<stdin>:1:7"));
}

TEST(Repro, AnswersEachLineInJson) {
  const std::string lines =
      "{\"host\": \"loop\", \"loop\": {\"steps\": 1}}\n{\"host\": \"loop\"}\n{\"host\": \"lop\"}\n";
  const support::CommandRun run = repro(lines, {"--format", "json"});
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.out, testing::MatchesRegex("\\{\"script\":[^\n]*\n\\{\"cannot_express\":[^\n]*\n"
                                             "\\{\"input_error\":[^\n]*\n"));
}

}  // namespace
}  // namespace profsim
