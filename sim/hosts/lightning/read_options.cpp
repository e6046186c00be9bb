#include <fmt/format.h>

#include <algorithm>

#include "document/values.hpp"
#include "hosts/lightning/config.hpp"
#include "hosts/lightning/trainer_options.hpp"
#include "readers/mentions.hpp"
#include "readers/names.hpp"

namespace profsim::hosts::lightning {
namespace {

std::optional<double> settled_number(const Node* node) {
  const std::optional<Number> number = node != nullptr ? parse_number(*node) : std::nullopt;
  return number ? std::optional(as_double(*number)) : std::nullopt;
}

void read_trainer_option(const Node& option, Draft& draft) {
  const std::string key = "trainer." + option.key;
  if (option.key == "val_check_interval" && is_settled(option) &&
      (option.is_map() || option.text.find(':') != std::string::npos)) {
    return draft.lacks(key, "how many batches run between validations, which the config gives as a time",
                       &option);
  }
  if (option.key == "accumulate_grad_batches" && option.is_map()) {
    return draft.lacks(key, "the accumulation, which changes from epoch to epoch", &option);
  }
  if (!option.is_null() || option.key == "check_val_every_n_epoch") draft.copy_number(key, &option);
}

/// Lightning 2 computes with these at once, where it gives other options a default in the place of None.
void refuse_null_option(const Node& option, const Version& release, Draft& draft) {
  if (option.is_null() && is_settled(option) && release >= Version{2, 0} && draft.may_profile() &&
      is_among(option.key, words("max_steps", "accumulate_grad_batches", "overfit_batches"))) {
    draft.refuse(
        JobError::invalid_trainer,
        fmt::format("Lightning {} fails with a TypeError where {} is null", release.text(), option.key),
        option);
  }
}

void doubt_unknown_option(const Node& option, Draft& draft) {
  const std::string cause = "Lightning's Trainer takes no option " + in_quotes(option.key);
  const std::optional<std::string_view> meant = nearest_word(option.key, trainer_option_names());
  if (meant && (draft.may_profile() || find_trainer_option(*meant)->use != TrainerOption::Use::harmless)) {
    draft.cannot_tell(fmt::format("{}; did you mean '{}'?", cause, *meant), &option);
  } else if (draft.host_is_named()) {
    draft.notes.push_back(cause + ", so your own code is taken to remove it and change nothing");
  } else if (draft.may_profile()) {
    draft.cannot_tell(cause + "; if your own code removes it and leaves the loop alone, add --host lightning",
                      &option);
  }
}

/// An option that came or went says which releases the job can be on. Returns the one that is assumed.
Version read_release(const Node& trainer, Draft& draft) {
  const std::optional<Version> pinned = draft.pinned_release("lightning");
  Version release = pinned.value_or(newest_release);
  const Node* oldest = nullptr;
  for (const Node& item : trainer.items) {
    const TrainerOption* option = find_trainer_option(item.key);
    if (pinned || option == nullptr || option->last >= release) continue;
    release = option->last;
    oldest = &item;
  }
  if (oldest != nullptr) {
    draft.set("stack.lightning", Node::string(release.text()));
    draft.notes.push_back(fmt::format(
        "Lightning {} is assumed, the last release that takes {}; --set stack.lightning=... gives yours",
        release.text(), in_quotes(oldest->key)));
  }
  for (const Node& item : trainer.items) {
    const TrainerOption* option = find_trainer_option(item.key);
    if (option == nullptr || (release >= option->first && release <= option->last) || !draft.may_profile())
      continue;
    draft.cannot_tell(
        fmt::format(
            "Lightning {} takes no option {}; remove it, or give your release with --set stack.lightning=...",
            release.text(), in_quotes(item.key)),
        &item);
  }
  return release;
}

void lack_trial_batches(const Node& source, Draft& draft) {
  draft.lacks("callbacks",
              "the trial batches that tuning runs, which step the profiler too ([] if there are none)",
              &source);
}

/// With a time limit, Lightning drops its default of 1000 epochs.
void read_time_limit(const Node& source, std::string_view name, Draft& draft) {
  draft.notes.push_back(fmt::format("this holds if {} does not end the run first", name));
  if (draft.tree.find_path("trainer.max_epochs") == nullptr)
    draft.set("trainer.max_epochs", Node::number(-1), &source);
}

/// A subclass or a copy of one of Lightning's callbacks is known by its name too.
void read_callback(const Node& node, Draft& draft) {
  const ClassCall callback(node);
  if (!is_settled(node) || (callback.path != nullptr && !is_settled(*callback.path)) ||
      node.text.ends_with(".yaml"))
    return draft.cannot_tell("a callback comes from outside this config, and could profile or end the run",
                             &node);
  const Node* path = callback.path != nullptr ? callback.path : given(node, "target");
  if (path == nullptr && is_switched_off(node)) return;
  const std::string& name = path != nullptr ? path->text : node.key;
  const auto says = [text = folded(name.substr(name.rfind('.') + 1))](std::string_view part) {
    return text.find(part) != std::string::npos;
  };
  if (says("stochasticweightaveraging")) {
    draft.set("callbacks", Node::string("swa"), &node);
  } else if (says("profil") || callback.argument("active") != nullptr) {
    draft.cannot_tell(
        fmt::format("the callback {} seems to profile, and its code is not read; check the job's "
                    "Python script, or run it under 'profsim watch'",
                    in_quotes(name)),
        &node);
  } else if (callback.is_lightnings("ModelCheckpoint")) {
    const Node* every = callback.argument("every_n_train_steps");
    if (settled_number(every)) draft.copy_number("checkpoint_every", every);
  } else if (says("accumulat")) {
    draft.lacks("trainer.accumulate_grad_batches",
                "the accumulation, which a callback changes from epoch to epoch", &node);
  } else if (says("finder") || says("tuner")) {
    lack_trial_batches(node, draft);
  } else if (callback.is_lightnings("Timer") && callback.argument("duration") != nullptr) {
    read_time_limit(node, "Timer", draft);
  } else if (says("stop") || says("preempt") || says("terminat")) {
    draft.notes.push_back(
        fmt::format("this holds if {} does not end the run first; --set faults.stop_at=val:N tries a stop",
                    printable(name.substr(name.rfind('.') + 1))));
  } else if (callback.is_lightnings("LambdaCallback") && draft.may_profile()) {
    draft.cannot_tell("what a LambdaCallback's functions do to the run is not read", &node);
  }
}

void read_overfit(const Node& overfit, const Version& release, Draft& draft) {
  const Node* is_quick = draft.tree.find_path("trainer.fast_dev_run");
  if (!Behaviour{release}.overfit_limits_validation || (is_quick != nullptr && !is_switched_off(*is_quick))) {
    if (draft.may_profile())
      draft.cannot_tell("overfit_batches is not modelled beside fast_dev_run, or before Lightning 1.7",
                        &overfit);
    return;
  }
  draft.copy_number("trainer.limit_train_batches", &overfit);
  draft.copy_number("trainer.limit_val_batches", &overfit);
}

/// One of the options that are `read`, with a value that Python takes for true.
void read_option_in_use(const Node& option, const Node& trainer, const Version& release, Draft& draft) {
  const std::string& name = option.key;
  if (name == "overfit_batches") {
    read_overfit(option, release, draft);
  } else if (name == "max_time") {
    read_time_limit(option, name, draft);
  } else if (name == "resume_from_checkpoint") {
    read_checkpoint_path(&option, draft);
  } else if (name == "auto_lr_find" || name == "auto_scale_batch_size") {
    lack_trial_batches(option, draft);
  } else if (name.starts_with("reload_dataloaders")) {
    draft.notes.emplace_back("this holds if the loaders keep their lengths when they are reloaded");
  } else if (name == "stochastic_weight_avg") {
    if (draft.read_switch("callbacks", &option).value_or(false))
      draft.set("callbacks", Node::string("swa"), &option);
  } else if (name == "barebones" && is_settled(option)) {
    if (given(trainer, "profiler") != nullptr)
      draft.refuse(JobError::invalid_trainer, "a Trainer with barebones takes no profiler", option);
  } else if (draft.may_profile() &&
             (name == "barebones" || name == "truncated_bptt_steps" ||
              (name == "multiple_trainloader_mode" && option.text != "max_size_cycle"))) {
    draft.cannot_tell(
        fmt::format("what {} as {} does to the run is not modelled", name, in_quotes(option.text)), &option);
  }
}

void refuse_unwanted_checkpoint(const Node& trainer, Draft& draft) {
  const Node* enabled = given(trainer, "enable_checkpointing");
  const Node* callbacks = given(trainer, "callbacks");
  if (enabled == nullptr || callbacks == nullptr || !callbacks->is_list() || parse_boolean(*enabled) != false)
    return;
  for (const Node& callback : callbacks->items) {
    if (ClassCall(callback).is_lightnings("ModelCheckpoint"))
      draft.refuse(JobError::invalid_trainer,
                   "a Trainer with enable_checkpointing off takes no ModelCheckpoint", callback);
  }
}

void read_lightning_ranks(const Node* trainer, Draft& draft) {
  const Node* devices = child(trainer, child(trainer, "devices") != nullptr ? "devices" : "gpus");
  const Node* nodes = child(trainer, "num_nodes");
  if (devices == nullptr) return;
  const double count = (devices->is_list() ? static_cast<double>(devices->items.size())
                                           : settled_number(devices).value_or(0)) *
                       (nodes != nullptr ? settled_number(nodes).value_or(0) : 1);
  if (count >= 1 && count <= static_cast<double>(limits::number)) {
    draft.set("ranks", Node::number(static_cast<std::int64_t>(count)), devices);
  }
}

}  // namespace

ClassCall::ClassCall(const Node& node) {
  path = node.is_scalar() ? &node : given(node, "_target_");
  if (path != nullptr) {
    for (const Node& item : node.items) {
      if (!item.key.starts_with('_') || !item.key.ends_with('_')) arguments.push_back(&item);
    }
    return;
  }
  path = given(node, "class_path");
  for (const std::string_view section : {"init_args", "dict_kwargs"}) {
    const Node* values = given(node, section);
    if (values == nullptr || !values->is_map()) continue;
    for (const Node& item : values->items) arguments.push_back(&item);
  }
}

bool ClassCall::is_lightnings(std::string_view class_name) const {
  if (path == nullptr) return false;
  const std::string_view text = path->text;
  const bool in_package = text.starts_with("lightning.") || text.starts_with("pytorch_lightning.");
  return text == class_name || (in_package && text.substr(text.rfind('.') + 1) == class_name);
}

const Node* ClassCall::argument(std::string_view name) const {
  const auto found = std::ranges::find(arguments, name, &Node::key);
  return found != arguments.end() && !(*found)->is_null() ? *found : nullptr;
}

void read_callbacks(const Node* callbacks, Draft& draft) {
  if (callbacks == nullptr || (callbacks->is_scalar() && is_switched_off(*callbacks))) return;
  if (ClassCall(*callbacks).path != nullptr || !is_settled(*callbacks))
    return read_callback(*callbacks, draft);
  for (const Node& callback : callbacks->items) read_callback(callback, draft);
}

void read_trainer_options(const Node* trainer, bool shares_map, Draft& draft) {
  draft.section("trainer", trainer);
  draft.section("data", trainer);
  for (const std::string_view phase : {"train", "val"})
    draft.set(fmt::format("data.{}", phase), Node::string("unknown"));
  if (trainer == nullptr) return;
  if (!trainer->is_map() || !is_settled(*trainer)) {
    return draft.cannot_tell(
        "the trainer's options are in another file; give the whole config, as --print_config prints it",
        trainer);
  }
  if (const Node* positional = given(*trainer, "_args_"))
    draft.cannot_tell("the Trainer's options that are given by position are not read", positional);
  const Version release = read_release(*trainer, draft);
  for (const Node& item : trainer->items) {
    const TrainerOption* option = find_trainer_option(item.key);
    if (option == nullptr && !shares_map && !is_loader_key(item.key) && !item.text.ends_with("Trainer"))
      doubt_unknown_option(item, draft);
    if (option != nullptr && option->use == TrainerOption::Use::copied) read_trainer_option(item, draft);
    refuse_null_option(item, release, draft);
  }
  for (const Node& item : trainer->items) {
    if (find_trainer_option(item.key) != nullptr && !is_switched_off(item))
      read_option_in_use(item, *trainer, release, draft);
  }
  read_callbacks(child(trainer, "callbacks"), draft);
  refuse_unwanted_checkpoint(*trainer, draft);
  read_lightning_ranks(trainer, draft);
}

void read_checkpoint_path(const Node* path, Draft& draft) {
  if (path == nullptr || (path->is_scalar() && path->text.empty())) return;
  draft.lacks("resume_step",
              "the global step of the checkpoint (for one saved at an epoch's end, set resume_epoch)", path);
}

}  // namespace profsim::hosts::lightning
