#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/text.hpp"

namespace profsim {
namespace {

using support::replaced;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Arguments = std::vector<std::string>;

const std::string hydra_job = R"(trainer:
  _target_: lightning.pytorch.Trainer
  max_epochs: 1
  profiler:
    _target_: lightning.pytorch.profilers.PyTorchProfiler
    on_trace_ready: {_target_: torch.profiler.tensorboard_trace_handler, dir_name: /scratch/tb}
    schedule: {_target_: torch.profiler.schedule, skip_first: 10, wait: 1, warmup: 1, active: 3, repeat: 1}
)";
const std::string cli_job = R"(trainer:
  max_epochs: 1
  profiler:
    class_path: lightning.pytorch.profilers.PyTorchProfiler
    init_args:
      profile_memory: true
)";
const std::string unstepped_loop = R"(host: loop
profiler: {schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}, handler: tensorboard}
loop:
  steps: 10
  step_call: before  # as in train.py
)";
const std::string unstepped_program = R"(import torch
model = torch.nn.Linear(4, 4)
plan = torch.profiler.schedule(wait=1, warmup=1, active=2, repeat=1)
with torch.profiler.profile(schedule=plan, on_trace_ready=torch.profiler.tensorboard_trace_handler("t")) as p:
    for index in range(10):
        model(torch.zeros(4)).sum().backward()  # caf)"
                                      "\xC3\xA9\n";

class Fix : public testing::Test {
 protected:
  support::CommandRun run(Arguments arguments, const Arguments& more = {}) {
    arguments.insert(arguments.end(), more.begin(), more.end());
    return support::run_profsim(folder_, arguments);
  }

  /// The file after `check --fix`.
  std::string fixed(const std::string& name, const std::string& text, const Arguments& more = {}) {
    folder_.write(name, text);
    last_ = run({"check", name, "--fix"}, more);
    return folder_.read(name);
  }

  const Arguments lengths_{"--set", "data.train=1000", "--set", "data.val=0"};
  const std::string never_steps_ = replaced(unstepped_loop, "before", "never");
  support::Scratch folder_;
  support::CommandRun last_;
};

TEST_F(Fix, ASuggestionLeavesNoOldSkipFirstAndKeepsTheHandler) {
  folder_.write("job.yaml", hydra_job);
  const auto done = run({"suggest", "job.yaml", "--want", "train:500-502", "--fix"}, lengths_);
  EXPECT_EQ(done.exit_code, 0);
  EXPECT_THAT(done.out, HasSubstr("gives up: skip_first=10"));
  EXPECT_EQ(folder_.read("job.yaml"),
            replaced(hydra_job, "skip_first: 10, wait: 1", "skip_first: 0, wait: 499"));
  EXPECT_THAT(run({"check", "job.yaml"}, lengths_).out, HasSubstr("1. train:500-502"));
}

TEST_F(Fix, ASuggestionNamesTheSwitchThatItTurns) {
  const std::size_t first = hydra_job.find("on_trace_ready");
  folder_.write("job.yaml", std::string(hydra_job).replace(first, hydra_job.find('\n', first) - first,
                                                           "export_to_chrome: false"));
  EXPECT_THAT(run({"suggest", "job.yaml", "--want", "train:500-502", "--fix"}, lengths_).out,
              HasSubstr("export_to_chrome=false"));
  EXPECT_THAT(run({"check", "job.yaml"}, lengths_).out, HasSubstr("1. train:500-502"));
}

TEST_F(Fix, MovesARefusedKeyAndOffersNoSetting) {
  folder_.write("job.yaml", cli_job);
  for (const std::string format : {"text", "json"})
    EXPECT_THAT(run({"check", "job.yaml", "--format", format}, lengths_).out, Not(HasSubstr("refused=null")));
  EXPECT_EQ(fixed("job.yaml", cli_job, lengths_), replaced(cli_job, "init_args", "dict_kwargs"));
  EXPECT_EQ(last_.exit_code, 0);
}

TEST_F(Fix, DiffWritesNothingAndExitsAsCheckDoes) {
  folder_.write("job.py", unstepped_program);
  const auto shown = run({"check", "job.py", "--diff"});
  EXPECT_EQ(shown.exit_code, 1);
  EXPECT_THAT(shown.out, StartsWith("--- job.py\n+++ job.py\n@@ -4,3 +4,4 @@\n"));
  EXPECT_THAT(shown.out, testing::EndsWith("\n+        p.step()\n"));
  EXPECT_THAT(shown.err, HasSubstr("would fix[step-never-called]"));
  EXPECT_EQ(folder_.read("job.py"), unstepped_program);
}

TEST_F(Fix, KeepsAnEncodingThatIsNotUtf8) {
  const std::string latin = "# coding: latin-1\n" + replaced(unstepped_program, "\xC3\xA9", "\xE9");
  EXPECT_EQ(fixed("job.py", latin), latin + "        p.step()\n");
  const auto wide = [](const std::string& text) {
    std::string bytes = "\xFF\xFE";
    for (const char letter : text) bytes.append({letter, '\0'});
    return bytes;
  };
  EXPECT_EQ(fixed("job.yaml", wide(never_steps_)), wide(replaced(unstepped_loop, "before", "after")));
}

TEST_F(Fix, EditsAModuleThatTheScriptImports) {
  folder_.write("work.py", unstepped_program);
  EXPECT_EQ(fixed("job.py", "import work\n"), "import work\n");
  EXPECT_EQ(folder_.read("work.py"), unstepped_program + "        p.step()\n");
}

TEST_F(Fix, LeavesAVariableThatSomethingElseUses) {
  const auto moved = [this](const std::string& more) {
    folder_.write("job.sh",
                  "END=12\ntorchrun pretrain_gpt.py --train-iters 50 --profile --use-pytorch-profiler "
                  "--profile-step-end $END" +
                      more);
    last_ = run({"suggest", "job.sh", "--want", "step:15-17", "--fix"});
    return folder_.read("job.sh");
  };
  EXPECT_THAT(moved("\n"), StartsWith("END=18\n"));
  for (const std::string use : {" --seed $END\n", " >log_$END\n", "\nmkdir run_${END}\n"}) {
    EXPECT_THAT(moved(use), testing::AllOf(StartsWith("END=12\n"), HasSubstr("--profile-step-end $END")));
    EXPECT_EQ(last_.exit_code, 1);
    EXPECT_THAT(last_.out, HasSubstr("profile_step_end=18"));
  }
}

TEST_F(Fix, LeavesASharedAnchorToTheUser) {
  const std::string shared =
      replaced(replaced(hydra_job, "active: 3", "active: &n 0"), "wait: 1", "wait: 2") + "depth: *n\n";
  EXPECT_EQ(fixed("job.yaml", shared, lengths_), shared);
  EXPECT_EQ(last_.exit_code, 1);
  EXPECT_THAT(last_.out, HasSubstr("by hand"));
}

TEST_F(Fix, DoesNotWriteWhatTheCommandLineOverrides) {
  EXPECT_EQ(
      fixed("job.yaml", hydra_job,
            {"--set", "data.train=99", "--set", "data.val=0", "--", "trainer.profiler.schedule.active=0"}),
      hydra_job);
  EXPECT_THAT(last_.out, HasSubstr("trainer.profiler.schedule.active=1"));
}

TEST_F(Fix, SkipsAFindingThatIsIgnored) {
  EXPECT_EQ(fixed("job.yaml", never_steps_, {"--ignore", "step-never-called"}), never_steps_);
}

TEST_F(Fix, RefusesACaptureAndWhatIsNoFile) {
  const std::string capture = never_steps_ + "origins: {profiler: 'train.py:3:1'}\n";
  EXPECT_EQ(fixed("rank0.yaml", capture), capture);
  EXPECT_EQ(last_.exit_code, 2);
  EXPECT_THAT(last_.err, HasSubstr("capture"));
  EXPECT_EQ(support::run_profsim(folder_, {"check", "-", "--fix"}, never_steps_).exit_code, 2);
  EXPECT_THAT(support::run_profsim(folder_, {"check", "-", "--diff"}, never_steps_).out,
              HasSubstr("-  step_call: never"));
  EXPECT_EQ(run({"check", "rank0.yaml", "--fix", "--diff"}).exit_code, 2);
}

using Report = Fix;

TEST_F(Report, AnswersWhyThenGivesTheVerdictAndTheFindingsWithTheirLines) {
  folder_.write("job.yaml", never_steps_);
  folder_.write("more.yaml", "loop: {steps: 12}\n");
  const std::string text = run({"check", "job.yaml", "more.yaml", "--why", "train:2"}).out;
  EXPECT_THAT(text, StartsWith("train:2 "));
  EXPECT_THAT(text, HasSubstr("job.yaml + more.yaml\n2 errors, 0 warnings\n\nerror[step-never-called]"));
  EXPECT_LT(text.find("5 | step_call: never"), text.find("Traces"));
  EXPECT_THAT(text, Not(HasSubstr("policy")));
}

TEST_F(Report, NeedsOnlyAHostAndSettings) {
  for (const std::string host : {"lightning", "hydra"})
    EXPECT_THAT(run({"check", "--host", host, "--set", "trainer.max_epochs=1"}, lengths_).out,
                HasSubstr("1. train:2-4"));
  EXPECT_THAT(run({"check", "--host", "lightning"}).out, HasSubstr("on each rank"));
  EXPECT_EQ(run({"check", "--set", "data.train=3"}).exit_code, 2);
}

TEST_F(Report, TestTakesSettings) {
  folder_.write("job.yaml", replaced(unstepped_loop, "before", "after") + "expect: {trace_count: 1}\n");
  EXPECT_EQ(run({"test", "job.yaml"}).exit_code, 0);
  EXPECT_EQ(run({"test", "job.yaml", "--set", "loop.steps=1"}).exit_code, 1);
  EXPECT_EQ(run({"test", "job.yaml", "--set", "loop.steps=1", "--update"}).exit_code, 2);
}

TEST_F(Report, AnAnnotationPointsToWatch) {
  folder_.write("job.py", "import elsewhere\n" + unstepped_program + "        elsewhere.drive(p)\n");
  EXPECT_THAT(run({"check", "job.py", "--format", "github"}).out, HasSubstr("profsim watch"));
}

TEST_F(Report, ReproLeavesOutOnlyWhatCannotMatter) {
  folder_.write("job.yaml", unstepped_loop);
  EXPECT_THAT(run({"repro", "job.yaml", "--set", "checkpoint_every=3"}).out,
              HasSubstr("Left out, with no effect on this run: checkpoint_every"));
  EXPECT_EQ(run({"repro", "job.yaml", "--set", "faults.fail_start_at=train:0"}).exit_code, 3);
}

}  // namespace
}  // namespace profsim
