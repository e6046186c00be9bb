#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "document/spelling.hpp"
#include "hosts/lightning/lightning.hpp"
#include "hosts/python_text.hpp"
#include "hosts/scenario_tree.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::hosts::lightning {
namespace {

using repro::any_batch_count;
using repro::Arguments;
using repro::call_lines;
using repro::refuse;

/// How a release spells things. This matters to a script that calls it, and never to a prediction.
struct PythonApi {
  Stack stack;

  bool has_scheduled_wrapper = stack.host >= Version{1, 3};  ///< and `Trainer.validate`
  bool has_enable_options = stack.host >= Version{1, 5};     ///< and `fit(ckpt_path=...)`
  bool has_profilers_module = stack.host >= Version{1, 7};
  bool has_lightning_package = stack.host >= Version{2, 0};
  bool runs_scheduled_profiler = stack.torch >= Version{2, 1} && stack.host >= Version{2, 1};
};

constexpr std::string_view stream_class = R"(class Stream(torch.utils.data.IterableDataset):
    def __init__(self, length):
        self.length = length

    def __iter__(self):
        return iter(range(self.length))


)";

std::string loaders_text(const Loaders& loaders, bool unsized = false) {
  const auto loader = [unsized](std::int64_t length) -> std::string {
    if (length == 0) return "None";
    return unsized ? fmt::format("DataLoader(Stream({}))", length)
                   : fmt::format("DataLoader(range({}))", length);
  };
  if (loaders.kind != Loaders::Kind::known) return loader(any_batch_count);
  if (loaders.batch_counts.size() == 1) return loader(loaders.batch_counts.front());
  Arguments each;
  for (const std::int64_t length : loaders.batch_counts) each.push_back(loader(length));
  return "[" + joined(each) + "]";
}

std::string work_method(const Scenario& scenario) {
  // The run that makes a checkpoint is no part of the job, so its batches are neither marked nor counted.
  const std::string_view condition = scenario.resume_epoch ? "self is model" : "";
  std::string body = "run_batch(phase)";
  if (const std::optional<BatchId>& stop = scenario.faults.stop_at) {
    body = fmt::format("if {}{}run_batch(phase) == \"{}\":\n            self.trainer.should_stop = True",
                       condition, condition.empty() ? "" : " and ", stop->text());
  } else if (!condition.empty()) {
    body = fmt::format("if {}:\n            {}", condition, body);
  }
  return fmt::format(
      "    def work(self, phase):\n        {}\n        return self.layer(torch.ones(2)).sum()\n\n", body);
}

std::string model_class(const Scenario& scenario, const PythonApi& api) {
  const auto step = [](std::string_view hook, std::string_view body) {
    return fmt::format("    def {}_step(self, batch, batch_idx{}):\n        {}\n\n", hook,
                       hook == "training" ? "" : ", dataloader_idx=0", body);
  };
  std::string text =
      "class Model(pl.LightningModule):\n    def __init__(self):\n        super().__init__()\n"
      "        self.layer = torch.nn.Linear(2, 1)\n\n" +
      work_method(scenario) + step("training", R"(return self.work("train"))");
  if (scenario.data[Phase::val].kind != Loaders::Kind::not_given ||
      spec_of(scenario).makes(TrainerCall::validate)) {
    text += step("validation",
                 fmt::format(R"(self.work("sanity" if self.trainer.{} else "val"))",
                             api.has_scheduled_wrapper ? "sanity_checking" : "running_sanity_check"));
  }
  if (spec_of(scenario).makes(TrainerCall::test)) text += step("test", R"(self.work("test"))");
  if (spec_of(scenario).makes(TrainerCall::predict))
    text += step("predict", R"(return self.work("predict"))");
  return text +
         "    def configure_optimizers(self):\n        return torch.optim.SGD(self.parameters(), "
         "lr=0.01)\n\n\n";
}

/// The scenario's keys are Lightning's own names, and its numbers are written as Python writes them.
Arguments trainer_options(const Scenario& scenario, const PythonApi& api) {
  Arguments options;
  const Node tree = scenario_tree(scenario);
  if (const Node* trainer = tree.find("trainer")) {
    for (const Node& item : trainer->items)
      options.push_back(item.key + "=" + (item.is_null() ? "None" : item.text));
  }
  options.emplace_back(
      api.has_enable_options
          ? R"(accelerator="cpu", logger=False, enable_checkpointing=False, enable_progress_bar=False)"
          : "logger=False, checkpoint_callback=False, progress_bar_refresh_rate=0");
  return options;
}

std::string profiler_text(const Scenario& scenario, const Arguments& profiler_arguments,
                          const PythonApi& api) {
  // Whoever gets a report about an old release will try it on a new one.
  const std::string module =
      api.has_profilers_module ? "pl.profilers" : R"((getattr(pl, "profilers", None) or pl.profiler))";
  if (uses_drop_in(scenario)) {
    if (!api.runs_scheduled_profiler)
      refuse("a job with ScheduledProfiler", "it needs newer releases of torch and Lightning");
    return call_lines("profiler = ScheduledProfiler", profiler_arguments);
  }
  switch (scenario.profiler.kind) {
    case ProfilerKind::advanced: return "profiler = " + module + ".AdvancedProfiler()\n";
    case ProfilerKind::simple: return "profiler = " + module + ".SimpleProfiler()\n";
    case ProfilerKind::pytorch:
      if (!api.has_scheduled_wrapper) refuse("a schedule", "this release's PyTorchProfiler takes none");
      return call_lines("profiler = " + module + ".PyTorchProfiler", profiler_arguments);
    default: refuse(fmt::format("profiler.kind: {}", name(scenario.profiler.kind)));
  }
}

std::string trainer_text(const Scenario& scenario, const PythonApi& api) {
  Arguments arguments = trainer_options(scenario, api);
  for (const Callback callback : spec_of(scenario).callbacks) {
    if (callback != Callback::swa) refuse(fmt::format("the callback {}", name(callback)));
  }
  if (!spec_of(scenario).callbacks.empty()) {
    arguments.emplace(arguments.begin(), "callbacks=[pl.callbacks.StochasticWeightAveraging(swa_lrs=0.01)]");
  }
  arguments.emplace(arguments.begin(), "profiler=profiler");
  return call_lines("trainer = pl.Trainer", arguments);
}

Arguments fit_arguments(const Scenario& scenario, std::string model, bool unsized) {
  Arguments arguments{std::move(model), loaders_text(scenario.data[Phase::train], unsized)};
  const Loaders& validation = scenario.data[Phase::val];
  if (validation.kind != Loaders::Kind::not_given) arguments.push_back(loaders_text(validation));
  return arguments;
}

std::string checkpoint_text(Scenario earlier, const PythonApi& api) {
  if (!api.has_enable_options) refuse("resume_epoch", "this release's fit takes no checkpoint");
  spec_of(earlier).max_epochs = earlier.resume_epoch;
  return "\n# An earlier run, with no profiler, leaves the checkpoint.\n" +
         call_lines("earlier = pl.Trainer", trainer_options(earlier, api)) +
         call_lines("earlier.fit", fit_arguments(earlier, "Model()", false)) +
         "scratch = tempfile.TemporaryDirectory()\ncheckpoint = scratch.name + \"/earlier.ckpt\"\n"
         "earlier.save_checkpoint(checkpoint)\n\n";
}

std::string calls_text(const Scenario& scenario, const PythonApi& api) {
  const std::string model = scenario.compiled ? "compiled" : "model";
  std::string text;
  bool has_checkpoint = false;
  for (const TrainerCall call : spec_of(scenario).calls) {
    Arguments arguments;
    if (call == TrainerCall::fit) {
      arguments = fit_arguments(scenario, model, scenario.train_unsized);
      if (scenario.resume_epoch) {
        if (!std::exchange(has_checkpoint, true)) text += checkpoint_text(scenario, api);
        arguments.emplace_back("ckpt_path=checkpoint");
      }
    } else if (call == TrainerCall::test) {
      arguments = {model, loaders_text(scenario.data[Phase::test])};
    } else if (api.has_scheduled_wrapper && (call == TrainerCall::validate || call == TrainerCall::predict)) {
      arguments = {model,
                   loaders_text(scenario.data[call == TrainerCall::validate ? Phase::val : Phase::predict])};
    } else {
      refuse(fmt::format("trainer.{} on this release of Lightning", name(call)));
    }
    text += call_lines(fmt::format("trainer.{}", name(call)), arguments);
  }
  return text;
}

std::string imports_text(const Scenario& scenario) {
  const bool renamed = PythonApi{scenario.stack}.has_lightning_package;
  const bool safe = uses_drop_in(scenario);
  return fmt::format("import {} as pl\nimport torch\n{}from torch.utils.data import DataLoader\n",
                     renamed ? "lightning.pytorch" : "pytorch_lightning",
                     safe ? "from profsim.lightning import ScheduledProfiler\n" : "");
}

std::string job_text(const Scenario& scenario, const Arguments& profiler_arguments) {
  const PythonApi api = PythonApi{scenario.stack};
  std::string text(scenario.train_unsized ? stream_class : "");
  text += model_class(scenario, api) + "model = Model()\n";
  if (scenario.compiled) {
    text +=
        "compiled = torch.compile(model, backend=\"eager\")  # traces the model, and needs no C++ compiler\n";
  }
  text += profiler_text(scenario, profiler_arguments, api);
  text += trainer_text(scenario, api);
  return text + calls_text(scenario, api);
}

}  // namespace

Repro repro_script() {
  // A key that is added later is refused until it is listed here, so no script quietly runs another job.
  return {.keys = std::vector<std::string_view>{"stack.lightning",
                                                "profiler.kind",
                                                "trainer.max_epochs",
                                                "trainer.max_steps",
                                                "trainer.min_epochs",
                                                "trainer.min_steps",
                                                "trainer.num_sanity_val_steps",
                                                "trainer.limit_train_batches",
                                                "trainer.limit_val_batches",
                                                "trainer.limit_test_batches",
                                                "trainer.limit_predict_batches",
                                                "trainer.val_check_interval",
                                                "trainer.check_val_every_n_epoch",
                                                "trainer.accumulate_grad_batches",
                                                "trainer.fast_dev_run",
                                                "data.train",
                                                "data.val",
                                                "data.test",
                                                "data.predict",
                                                "data.train_unsized",
                                                "calls",
                                                "resume_epoch",
                                                "callbacks"},
          .imports = imports_text,
          .code = job_text};
}

}  // namespace profsim::hosts::lightning
