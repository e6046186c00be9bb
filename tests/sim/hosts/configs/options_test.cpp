// Each option that can move the answer is read, or named.
#include "sim/hosts/configs/checked.hpp"

namespace profsim::configs {
namespace {

const Strings short_loaders{"data.train=20", "data.val=0"};

std::string with_options(const std::string& options, const std::string& beside = "", Strings settings = {}) {
  settings.insert(settings.end(), short_loaders.begin(), short_loaders.end());
  return answer({"trainer: {_target_: lightning.Trainer, profiler: pytorch, " + options + "}\n" + beside},
                settings);
}

TEST(TrainerOptions, AreModelledHarmlessOrNamed) {
  EXPECT_EQ(with_options("max_epochs: 1, precision: 16, strategy: ddp"), "train:2-4");
  EXPECT_EQ(with_options("max_epochs: 1, min_steps: 9", "", {"faults.stop_at=train:0"}), "train:2-4");
  EXPECT_EQ(with_options("barebones: true"), "fails: invalid-trainer");
  EXPECT_EQ(with_options("max_epochs: 1, max_tokens: 5"), "cannot tell");
  EXPECT_EQ(with_options("fast_dev_run: 6, overfit_batches: 2"), "cannot tell");
  EXPECT_EQ(with_options("enable_checkpointing: false, callbacks: [{_target_: "
                         "lightning.pytorch.callbacks.ModelCheckpoint}]"),
            "fails: invalid-trainer");
  EXPECT_EQ(with_options("max_epochs: 1", "optimizer: {_target_: torch.optim.LBFGS}"), "cannot tell");
  EXPECT_EQ(with_options("max_steps: 9", "model: {automatic_optimization: false}"),
            "needs trainer.max_steps");
  EXPECT_EQ(with_options("max_epochs: 1", "compile: true"), "train:2-4");
  EXPECT_EQ(with_options("max_epochs: 1", "compile: true", {"stack.torch=2.1.2"}), "needs model.compiled");
  EXPECT_EQ(
      answer({"profiler: {class_path: PyTorchProfiler, init_args: {sort_by_key: self_cuda_time_total}}"}),
      "fails: unsupported-argument");
  EXPECT_EQ(with_options("auto_lr_find: true", "", {"stack.lightning=1.9.5"}), "needs callbacks");
  EXPECT_EQ(with_options("multiple_trainloader_mode: min_size", "", {"stack.lightning=1.9.5"}),
            "cannot tell");
  EXPECT_EQ(with_options("callbacks: [{_target_: mine.StepProfilerCallback}]"), "cannot tell");
  EXPECT_EQ(with_options("callbacks: [{_target_: mine.AccumulationRamp}]"),
            "needs trainer.accumulate_grad_batches");
}

TEST(TrainerOptions, ShowWhichReleasesTheJobCanBeOn) {
  EXPECT_EQ(job_of({"trainer: {max_epochs: 1, gpus: 1, weights_summary: top}"}).scenario.stack.host.text(),
            "1.6.5");
  const std::string old =
      "trainer: {_target_: pytorch_lightning.Trainer, profiler: pytorch, max_epochs: 1, gpus: 1";
  EXPECT_EQ(answer({old + "}"}, short_loaders), "train:2-4");
  EXPECT_EQ(answer({old + "}"}, {"stack.lightning=2.6.6"}), "fails: invalid-trainer");
  EXPECT_EQ(answer({old + ", barebones: false}"}, short_loaders), "cannot tell");
  EXPECT_EQ(with_options("max_epochs: 1, gpus: 1"), "fails: invalid-trainer");
  EXPECT_EQ(with_options("max_epochs: 1, gpus: 1", "", {"stack.lightning=1.9.5"}), "train:2-4");
}

TEST(TrainerOptions, AppendedCallbacksAllCount) {
  const std::string launch = "python main.py fit --trainer.profiler pytorch --trainer.max_epochs 1 ";
  const std::string saver = "--trainer.callbacks+=ModelCheckpoint --trainer.callbacks.every_n_train_steps=4 ";
  EXPECT_EQ(job_of({launch + saver + "--trainer.callbacks+=RichProgressBar"}).scenario.checkpoint_every, 4);
  EXPECT_EQ(answer({launch + "--trainer.callbacks+=BatchSizeFinder " + saver}, short_loaders),
            "needs callbacks");
  EXPECT_EQ(answer({launch + "--print_config"}, short_loaders), "cannot tell");
}

TEST(TrainerOptions, KeysThatPickTheCallsAreReadOrAskedFor) {
  EXPECT_EQ(with_options("max_epochs: 1", "test_after_training: true", {"data.test=9"}),
            "train:2-4; test:2-4");
  for (const std::string key : {"run_test: true", "run: [train, test]", "task_name: eval", "do_train: false",
                                "train: {validate_at_start: true}", "test: ${oc.env:TEST}"}) {
    EXPECT_EQ(with_options("max_epochs: 1", key), "needs calls") << key;
    EXPECT_EQ(with_options("max_epochs: 1", key, {"calls=[fit]"}), "train:2-4") << key;
  }
  for (const std::string key : {"run_test: false", "mode: train", "data: {test: true}", "test_size: 3"}) {
    EXPECT_EQ(with_options("max_epochs: 1", key), "train:2-4") << key;
  }
  EXPECT_EQ(with_options("max_epochs: 1", "train: {resume_from: last.ckpt}"), "needs resume_step");
}

TEST(TrainerOptions, ASubclassKeepsItsArguments) {
  const auto with = [](const std::string& arguments) {
    return answer({"trainer: {max_epochs: 1, profiler: {class_path: mine.QuietProfiler, init_args: {" +
                   arguments + "}}}"},
                  {"data.train=20", "data.val=0", "profiler.kind=pytorch"});
  };
  EXPECT_EQ(with("with_stack: true"), "train:2-4");
  EXPECT_EQ(with("export_to_chrome: false"), "");
  EXPECT_EQ(with("wait: 5"), "needs profiler.schedule");
  EXPECT_EQ(with("schedule: {wait: 5}"), "needs profiler.schedule");
}

TEST(MegatronOptions, AreModelledHarmlessOrNamed) {
  const std::string launch = "torchrun --max-restarts 3 pretrain_gpt.py --train-iters 50 ";
  const std::string on = launch + "--profile --use-pytorch-profiler ";
  EXPECT_EQ(
      answer(
          {on + "--lr-decay-iters 5 --eval-iters 2 --exit-signal-handler --pytorch-profiler-collect-shapes"}),
      "train:9-10");
  EXPECT_EQ(job_of({on + "--save a --persistent-save-interval 10"}).scenario.checkpoint_every, 10);
  EXPECT_EQ(answer({on + "--phase-transition-iterations 5"}), "needs megatron.exit_interval");
  EXPECT_EQ(answer({on + "--max-epochs 1"}), "needs megatron.train_iters");
  EXPECT_EQ(answer({on + "--train-samples 9"}), "fails: invalid-trainer");
  for (const std::string flag : {"--iterations-to-skip 10", "--perform-rl-step", "--deepspeed"}) {
    EXPECT_EQ(answer({on + flag}), "cannot tell") << flag;
    EXPECT_EQ(answer({launch + flag}), "off") << flag;
    EXPECT_EQ(answer({launch + flag}, {"profiler.enabled=true"}), "cannot tell") << flag;
  }
  for (const std::string flag : {"--yaml-cfg a.yaml", "--profile pt", "--profile --profile-level level1"}) {
    EXPECT_EQ(answer({launch + flag}), "cannot tell") << flag;
  }
}

TEST(TorchtitanOptions, AreHeldAgainstItsParser) {
  const std::string toml = sample("torchtitan.toml");
  for (const Strings& flags : std::vector<Strings>{{"--profiling.enable_profiling", "true"},
                                                   {"--profiling.enable-profiling=False"},
                                                   {"--training.steps", "1e3"},
                                                   {"--training.steps", "1", "000"},
                                                   {"--training.seq_len", "big"},
                                                   {"--parallelism.disable_loss_parallel", "true"},
                                                   {"--profiling.profile_freq"},
                                                   {"--profiling.profile_frq", "5"}}) {
    EXPECT_EQ(answer({toml}, {}, flags), "fails: unsupported-argument") << flags.front();
  }
  for (const std::string more :
       {"step = 5\n", "[profilng]\nprofile_freq = 5\n", "[fault_tolerance]\nenable = true\n"}) {
    EXPECT_EQ(answer({toml + more}), "cannot tell") << more;
  }
  EXPECT_EQ(answer({toml}, {}, {"-m", "torchtitan.train", "--steps", "3"}), "cannot tell");
  EXPECT_EQ(answer({replaced(toml, "true", "\"false\"")}), "cannot tell");
  EXPECT_EQ(answer({toml}, {}, {"--job.custom_config_module", "mine", "--mine.size", "3"}),
            "train:99; train:199; train:299");
  EXPECT_EQ(answer({toml + "[checkpoint]\nenable = true\ncreate_seed_checkpoint = true\n"}), "");
  EXPECT_EQ(
      answer(
          {toml + "[checkpoint]\nenable = true\ninitial_load_path = 'a'\ninitial_load_model_only = false\n"}),
      "needs resume_step");
}

TEST(TorchtitanOptions, ShowWhichReleaseTheJobIsOn) {
  const auto release = [](const Strings& texts, const Strings& flags = {}) {
    return job_of(texts, {}, flags).scenario.stack.host.text();
  };
  const std::string toml = sample("torchtitan.toml");
  EXPECT_EQ(release({toml}), "0.2.2");
  EXPECT_EQ(release({toml + "[checkpoint]\nenable_checkpoint = false\n"}), "0.1.0");
  EXPECT_EQ(release({}, {"--profiling.enable_profiling"}), "0.2.2");
  EXPECT_EQ(release({}, {"--profiler.enable_profiling"}), "0.3.0");
  EXPECT_EQ(answer({}, {"stack.torchtitan=0.2.2"}, {"--profiler.enable_profiling"}), "cannot tell");
  EXPECT_EQ(answer({}, {}, {"--profiler.enable_profiling", "--job.dump_folder", "a"}), "cannot tell");
}

TEST(TorchtuneOptions, ShowWhereTheRecipeMatters) {
  const std::string yaml = sample("torchtune.yaml");
  const Strings batches{"data.train=100"};
  EXPECT_EQ(answer({yaml + "grpo_samples: 8\n"}, batches), "cannot tell");
  EXPECT_EQ(answer({yaml + "num_steps: 4\n"}, batches), "needs torchtune.recipe");
  EXPECT_EQ(answer({yaml + "num_steps: 4\n"}, batches, {"full_finetune_single_device"}), "train:8-9");
  EXPECT_EQ(answer({yaml}, batches, {"tune", "run", "dev/early_exit_finetune_distributed"}),
            "needs torchtune.recipe");
  EXPECT_EQ(answer({yaml}, batches,
                   {"full_finetune_single_device", "optimizer_in_bwd=True", "gradient_accumulation_steps=2"}),
            "fails: invalid-trainer");
  EXPECT_EQ(answer({replaced(yaml, "True", "'False'")}, batches), "cannot tell");
}

}  // namespace
}  // namespace profsim::configs
