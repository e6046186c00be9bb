// A trainer has to show itself, and "profiling is off" has to be earned.
#include "sim/hosts/configs/checked.hpp"

namespace profsim::configs {
namespace {

const Strings twenty_batches{"data.train=20", "data.val=0"};
const std::string bash = "#!/bin/bash\n";

TEST(OtherTrainers, GetTheKeysThatWereSeenAndAWayOn) {
  const std::vector<std::pair<std::string, std::string>> inputs{
      {"train: {max_steps: 30, profile: {enable: true, start_step: 5}}", "train.profile.start_step"},
      {"model: {size: 3}\nprofiler: {schedule: {wait: 1}, folder: traces}", "profiler.folder"},
      {"host: 0.0.0.0\nport: 80\nenable_profiling: true", "enable_profiling"},
      {"trainer: {num_train_steps: 9, profiler: true, profiler_start_step: 5}",
       "trainer.profiler_start_step"},
      {"trainer: {max_epochs: 2, profiler: true}", "trainer.profiler"},
      {"trainer: {_target_: mine.Trainer, profiler: pytorch}", "trainer.profiler"},
      {"net: {_target_: mine.Net}\nuse_prof: 1", "use_prof"},
      {"net: {class_path: mine.Net}\nhooks: [{type: ProfilerHook}]", "hooks.0.type"},
      {"epochs: 2\nlr: 1\nprofiler: {enabled: true, wait_steps: 1}", "profiler.wait_steps"},
      {"lr: 1\nprofiler_steps: 3", "profiler_steps"},
      {"trainer: {max_steps: 9, profiler: {enabled: true}}", "trainer.profiler.enabled"},
      {"epochs: 2\nprofiler: {enabled: true, wait: 1}", "profiler.wait"},
      {"[training]\nepochs = 3\n[profiler]\nstart = 4\n", "profiler.start"},
      {bash + "python go.py --trainer.callbacks.profiler.enabled=true --trainer.max_duration=4",
       "--trainer.callbacks.profiler.enabled"},
      {bash + "python go.py --trainer.profiler true", "--trainer.profiler"},
      {bash + "python go.py --profiler.start 3 --training.steps 9", "--profiler.start"},
      {bash + "python go.py --profiler-config mine.json", "--profiler-config"},
      {bash + "python go.py --profile --use-pytorch-profiler --profile-step-start 2", "--profile-step-start"},
      {bash + "python pretrain_mine.py --profile --epochs 3", "--profile"},
      {bash + "USE_PROFILER=1 python go.py", "USE_PROFILER"},
  };
  for (const auto& [text, key] : inputs) {
    const Check outcome = check(job_of({text}, twenty_batches));
    ASSERT_EQ(outcome.verdict(), Verdict::cannot_tell) << text;
    EXPECT_THAT(
        describe_unknown(outcome),
        testing::AllOf(HasSubstr("'" + key + "'"), HasSubstr("profsim watch"), HasSubstr("{host: loop")))
        << text;
    EXPECT_THAT(outcome.findings, IsEmpty()) << text;
  }
}

TEST(OtherTrainers, AreNotTakenForAScenarioWithASlip) {
  EXPECT_THAT(refusal("hots: loop\nloop: {steps: 3}"), HasSubstr("did you mean 'host'"));
  EXPECT_THAT(refusal("host: lop\nloop: {steps: 3}"), HasSubstr("did you mean 'loop'"));
  EXPECT_THAT(refusal("host: loop\nloop: {stps: 3}"), HasSubstr("did you mean 'steps'"));
  EXPECT_THAT(refusal("loop: {steps: 3}"), HasSubstr("'host' is missing"));
}

TEST(OtherTrainers, AreReadAsTheHostThatTheUserNames) {
  const std::string script = bash + "python mine.py --profile --use-pytorch-profiler --train-iters 20";
  EXPECT_EQ(answer({script}), "cannot tell");
  EXPECT_EQ(traces_of(check(load_job({{script, Position::in("file")}}, {}, {"megatron"})).result),
            "train:9-10");
  const std::string subclass =
      "trainer: {_target_: mine.Trainer, max_epochs: 1, profiler: pytorch, tokens: 5}";
  EXPECT_EQ(
      traces_of(check(load_job({{subclass, Position::in("file")}}, twenty_batches, {"lightning"})).result),
      "train:2-4");
  EXPECT_EQ(answer({script + " --micro-batch-size 1"}), "train:9-10");
}

TEST(ProfilingOff, IsNotSaidBesideAnUnreadProfiler) {
  const std::vector<std::string> documents{
      "seed_everything: 1\ntrainer: {max_epochs: 1}\n", "trainer: {_target_: lightning.Trainer}\n",
      "model: {_component_: torchtune.models.a}\n", "base_model: a\ndatasets: []\n", "max-model-len: 5\n"};
  for (const std::string& text : documents) {
    EXPECT_EQ(answer({text}), "off") << text;
    EXPECT_EQ(answer({text + "extras: {nsys_profile: {enabled: false, start: 3}, folder: runs/profiling}"}),
              "off")
        << text;
    EXPECT_EQ(answer({text + "extras: {do_profile: true}"}), "needs profiler.enabled") << text;
    EXPECT_EQ(answer({text + "extras: {no_profile: false}"}), "needs profiler.enabled") << text;
    EXPECT_EQ(answer({text + "extras: {do_profile: true}"}, {"profiler.enabled=false"}), "off") << text;
  }
  for (const std::string launch :
       {"python main.py fit --trainer.max_epochs 1", "python pretrain_gpt.py --train-iters 5",
        "torchrun -m torchtitan.train --training.steps 5", "vllm serve m"}) {
    const std::string switched_off = "export PROFILE=0\n" + launch;
    EXPECT_EQ(answer({bash + switched_off}), "off") << launch;
    for (const std::string& text :
         {"export PROFILE=1\n" + launch, "PROFILE=1 " + launch, "env PROFILE=1 " + launch,
          launch + " --torch-profile", launch + " $EXTRA_ARGS"}) {
      EXPECT_EQ(check(job_of({bash + text})).verdict(), Verdict::cannot_tell) << text;
    }
  }
}

TEST(ProfilingOff, IsNotSaidOfOlderVllmsVariable) {
  for (const std::string setting : {"export VLLM_TORCH_PROFILER_DIR=/t\n", "VLLM_TORCH_PROFILER_DIR=/t ",
                                    "VLLM_TORCH_PROFILER_DIR=$1\nexport VLLM_TORCH_PROFILER_DIR\n",
                                    "docker run -e VLLM_TORCH_PROFILER_DIR image "}) {
    const Check outcome = check(job_of({bash + setting + "vllm serve m"}));
    ASSERT_EQ(outcome.verdict(), Verdict::cannot_tell) << setting;
    EXPECT_THAT(describe_unknown(outcome), HasSubstr("older releases")) << setting;
  }
  EXPECT_EQ(
      answer({bash + "export VLLM_MEMORY_PROFILER_ESTIMATE_CUDAGRAPHS=1\nvllm serve m --skip-mm-profiling"}),
      "off");
}

TEST(ProfilingOff, IsNotSaidWhileAFileIsUnread) {
  const std::string config = "seed_everything: 1\ntrainer: {max_epochs: 1}\n";
  EXPECT_EQ(answer({"fit: {trainer: {max_epochs: 1}}\ntest: {trainer: {profiler: pytorch}}"}), "cannot tell");
  EXPECT_EQ(answer({config + "base: [recipes/gpu.yml]"}), "cannot tell");
  EXPECT_EQ(answer({config + "callbacks: !include callbacks.yaml"}), "cannot tell");
  EXPECT_EQ(answer({config, bash + "python main.py fit --config a.yaml --config b.yaml"}), "cannot tell");
  EXPECT_EQ(answer({config, bash + "PL_TRAINER_PROFILER=pytorch python main.py fit --config a.yaml"}),
            "cannot tell");
}

TEST(LightningObjects, AreFoundWhereverTheySit) {
  for (const std::string text : {
           "max_epochs: 1\nprofiler: pytorch",
           "a: {b: {trainer: {max_epochs: 1, profiler: pytorch}}}",
           "pl_trainer: {max_epochs: 1, profiler: pytorch}\nlr: 1",
           "run: {_target_: lightning.Trainer, max_epochs: 1, profiler: pytorch}",
           "trainer: {target: pytorch_lightning.Trainer, params: {max_epochs: 1, profiler: pytorch}}",
           "lr: 1\nmax_epochs: 1\nprofiler: pytorch\nfast_dev_run: false\nnum_sanity_val_steps: 2",
           "wandb_version: 1\ntrainer: {desc: null, value: {max_epochs: 1, profiler: pytorch}}",
           "trainer/max_epochs: {value: 1}\ntrainer/profiler: {value: pytorch}",
           "trainer: {value: {_target_: lightning.Trainer, max_epochs: 1, profiler: pytorch}}",
           R"(trainer: {_target_: lightning.Trainer, max_epochs: 1, profiler: '${p}'}
p: {_target_: lightning.pytorch.profilers.PyTorchProfiler})",
           "trainer: {max_epochs: 1, profiler: pytorch}\nmodel: {trainer_config: '${trainer}'}",
       }) {
    const Check outcome = check(job_of({text}, twenty_batches));
    EXPECT_EQ(traces_of(outcome.result), "train:2-4") << text;
    EXPECT_EQ(outcome.result.batch_count(), 20) << text;
  }
  EXPECT_EQ(answer({"_target_: lightning.pytorch.profilers.PyTorchProfiler"}, twenty_batches), "train:2-4");
  EXPECT_EQ(answer({"epochs: 1\np: {_target_: lightning.pytorch.profilers.PyTorchProfiler}"}, twenty_batches),
            "needs trainer.max_epochs");
}

TEST(SavedByWandb, IsReadForEveryTrainer) {
  EXPECT_EQ(answer({"base_model: {value: a}\nprofiler_steps: {value: 3}\nmax_steps: {value: 9}"},
                   {"data.train=20"}),
            "train:0-1");
}

TEST(LightningObjects, TwoOfAKindCannotBeTold) {
  const std::string config = "trainer: {_target_: lightning.Trainer, max_epochs: 1, profiler: pytorch}\n";
  EXPECT_EQ(answer({config}, twenty_batches), "train:2-4");
  for (const std::string second :
       {"finetune: {trainer: {max_epochs: 3}}", "other: {_target_: lightning.Trainer}", "profiler: simple",
        "debug: {p: {_target_: mine.FancyProfiler}}"}) {
    EXPECT_EQ(answer({config + second}, twenty_batches), "cannot tell") << second;
  }
}

}  // namespace
}  // namespace profsim::configs
