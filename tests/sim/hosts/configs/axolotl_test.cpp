#include "hosts/terms.hpp"
#include "query/suggest.hpp"
#include "sim/hosts/configs/checked.hpp"

namespace profsim::configs::axolotl {
namespace {

const Strings hundred{"data.train=100"};
const std::string unprofiled =
    "base_model: org/model\ndatasets: [{path: org/data}]\noutput_dir: ./out\nmicro_batch_size: 2\n"
    "gradient_accumulation_steps: 4\nresume_from_checkpoint:\nwarmup_steps: 10\n";
const std::string config = unprofiled + "profiler_steps: 5\n";
const std::string launch = "#!/bin/bash\naxolotl preprocess c.yml\naxolotl train c.yml ";

TEST(AxolotlConfig, CapturesOneStepLessThanItAsksFor) {
  EXPECT_EQ(answer({config}, hundred), "train:0-15");
  EXPECT_EQ(answer({config + "profiler_steps_start: 3\n"}, hundred), "train:12-27");
  EXPECT_EQ(answer({unprofiled}), "off");
  EXPECT_EQ(answer({config}, {"stack.axolotl=0.15.0"}), "off");
  EXPECT_EQ(answer({config}), "needs data.train");
  EXPECT_THAT(check(job_of({config})).notes, Contains(HasSubstr("captures steps 1-4, of 4 batches each")));
  EXPECT_NE(find_code(check(job_of({unprofiled + "profiler_steps: 1\n"})).findings, Code::long_trace),
            nullptr);
  EXPECT_EQ(answer({unprofiled + "profiler_steps: [1, 2]\n"}), "fails: invalid-trainer");
}

TEST(AxolotlConfig, FlagsGoOverTheFile) {
  EXPECT_EQ(answer({config, launch + "--profiler-steps 2 --profiler-steps-start=1"}, hundred), "train:4-7");
  EXPECT_EQ(answer({unprofiled}, hundred, {"--profiler_steps=2"}), "train:0-3");
  EXPECT_EQ(answer({config, "accelerate launch -m axolotl.cli.train c.yml --max_steps 2"}, hundred),
            "train:0-7");
  EXPECT_EQ(answer({config + "strict: true\n", launch + "--max-steps 2"}, hundred), "train:0-15");
  EXPECT_EQ(answer({config, launch + "--max_steps 2"}, hundred), "cannot tell");
  EXPECT_EQ(answer({unprofiled, launch + "--profiler-steps $N"}, hundred), "needs axolotl.profiler_steps");
  EXPECT_EQ(answer({launch}), "cannot tell");
}

TEST(AxolotlConfig, EvaluatesOnlyWithDataForIt) {
  const std::string often = config + "eval_steps: 2\n";
  EXPECT_EQ(answer({often}, hundred), "train:0-15");
  EXPECT_EQ(answer({often + "val_set_size: 0.1\n"}, hundred), "needs data.val");
  const Result result = check(job_of({often + "val_set_size: 0.1\n"}, loaders)).result;
  EXPECT_THAT(result.traces.at(0).batches.spans,
              ElementsAre(Span{Phase::train, 0, 8}, Span{Phase::val, 20, 20}, Span{Phase::train, 8, 8}));
}

TEST(AxolotlConfig, PackingMattersOnlyNearWhatItMoves) {
  const std::string packed = config + "sample_packing: true\n";
  EXPECT_EQ(answer({packed}, hundred), "train:0-15");
  EXPECT_EQ(answer({packed}, {"data.train=16"}), "needs axolotl.max_steps");
  EXPECT_EQ(answer({packed + "val_set_size: 0.1\nevals_per_epoch: 8\n"}, loaders), "needs axolotl.max_steps");
  EXPECT_EQ(answer({packed + "max_steps: 4\n"}, {"data.train=16"}), "train:0-15");
}

TEST(AxolotlConfig, DoesNotGuess) {
  for (const std::string line :
       {"rl: grpo", "plugins: [my.Plugin]", "profiler_step_start: 2", "auto_find_batch_size: true"})
    EXPECT_EQ(answer({config + line}, hundred), "cannot tell") << line;
  EXPECT_EQ(answer({config + "plugins: [axolotl.integrations.liger.LigerPlugin]"}, hundred), "train:0-15");
  const std::string resumed = replaced(config, "checkpoint:", "checkpoint: out/last");
  EXPECT_EQ(answer({resumed}, hundred), "needs resume_step");
  EXPECT_EQ(answer({resumed + "profiler_steps_start: 3\n"}, {"data.train=100", "resume_step=2"}),
            "train:4-19");
}

TEST(AxolotlConfig, AShorterWindowIsLeftToTheUser) {
  for (const std::string more : {"max_steps: 2\n", "val_set_size: 0.1\neval_steps: 3\n"}) {
    const Findings findings = check(job_of({config + more}, loaders)).findings;
    ASSERT_EQ(findings.size(), 1U) << more;
    EXPECT_FALSE(findings.front().patch) << more;
    EXPECT_THAT(findings.front().help, testing::HasSubstr("profiler_steps="));
  }
}

TEST(AxolotlConfig, AFixThatIsLaidOverTheFileCuresIt) {
  for (const std::string& yaml :
       {unprofiled, unprofiled + "profiler_steps: 1\n", config + "profiler_steps_start: 40\n",
        config + "num_epochs: 2\nprofiler_steps_start: 23\n"}) {
    const Findings findings = check(job_of({yaml}, loaders)).findings;
    ASSERT_EQ(findings.size(), 1U) << yaml;
    ASSERT_TRUE(findings.front().patch) << yaml;
    EXPECT_THAT(check(job_of({yaml, findings.front().patch->paste}, loaders)).findings, IsEmpty()) << yaml;
  }
}

TEST(AxolotlConfig, SuggestsOnlyWholeSteps) {
  const Job job = job_of({unprofiled + "num_epochs: 3\n"}, {"data.train=10"});
  const Suggestion suggestion = suggest(job, "step:5-6");
  ASSERT_TRUE(suggestion.proposal) << suggestion.obstacle;
  EXPECT_EQ(traces_of(suggestion.proposal->result), "train:14-19");
  EXPECT_EQ(suggestion.proposal->paste, "profiler_steps: 3\nprofiler_steps_start: 4\n");
  EXPECT_THAT(suggest(job, "train:1-2").obstacle, HasSubstr("the nearest window holds train:0-3"));
  const Suggestion for_scenario = suggest(job_of({"host: axolotl"}, hundred), "train:2-3");
  ASSERT_TRUE(for_scenario.proposal);
  EXPECT_EQ(answer({"host: axolotl", for_scenario.proposal->paste}, hundred), "train:2-3");
}

TEST(AxolotlConfig, AllRanksLeaveOneFile) {
  const Job job = job_of({config, launch + "--launcher torchrun -- --nproc_per_node=4"}, hundred);
  const Check outcome = check(job);
  EXPECT_NE(find_code(outcome.findings, Code::rank_collision), nullptr);
  EXPECT_EQ(file_count(job.scenario, outcome.result), 1);
  EXPECT_EQ(trace_path(job.scenario, outcome.result.traces.at(0)), "./out/profiler_trace.json");
}

}  // namespace
}  // namespace profsim::configs::axolotl
