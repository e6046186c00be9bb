#include <fmt/core.h>

#include <algorithm>

#include "document/values.hpp"
#include "hosts/lightning/config.hpp"

namespace profsim::hosts::lightning {
namespace {

/// The Trainer's options that have scenario keys.
const std::vector<std::string_view>& copied_trainer_options() {
  static const Keys rows = keys().rows;
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> each;
    for (const Key& row : rows) {
      if (row.section() == "trainer") each.push_back(row.name());
    }
    return each;
  }();
  return names;
}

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

/// Only a slip for an option that is read here, since the Trainer's other options come and go by release.
void doubt_misspelt_option(const Node& option, Draft& draft) {
  std::vector<std::string_view> known = copied_trainer_options();
  known.insert(known.end(), {"profiler", "overfit_batches", "max_time"});
  const std::optional<std::string_view> meant = nearest_word(option.key, known);
  if (!meant || std::ranges::count(known, option.key) > 0) return;
  draft.cannot_tell(fmt::format("Lightning's Trainer takes no option {}; did you mean '{}'?",
                                in_quotes(option.key), *meant),
                    &option);
}

void read_callback(const Node& node, Draft& draft) {
  const ClassCall callback(node);
  if (callback.is_lightnings("StochasticWeightAveraging")) {
    draft.set("callbacks", Node::string("swa"), &node);
  } else if (callback.is_lightnings("ModelCheckpoint")) {
    const Node* every = callback.argument("every_n_train_steps");
    if (settled_number(every)) draft.copy_number("checkpoint_every", every);
  } else if (callback.is_lightnings("GradientAccumulationScheduler")) {
    draft.lacks("trainer.accumulate_grad_batches",
                "the accumulation, which a callback changes from epoch to epoch", &node);
  } else if (callback.is_lightnings("BatchSizeFinder") || callback.is_lightnings("LearningRateFinder")) {
    draft.lacks("callbacks", "the trial batches that a tuning callback runs, which step the profiler too",
                &node);
  } else if (callback.is_lightnings("EarlyStopping")) {
    draft.notes.emplace_back(
        "this holds if EarlyStopping does not end the run first; --set faults.stop_at=val:N tries a stop");
  } else if (callback.path != nullptr && folded(callback.path->text).find("profiler") != std::string::npos) {
    draft.cannot_tell(fmt::format("the callback {} seems to profile, and its code is not read",
                                  in_quotes(callback.path->text)),
                      &node);
  }
}

void read_callbacks(const Node* callbacks, Draft& draft) {
  if (callbacks == nullptr) return;
  if (ClassCall(*callbacks).path != nullptr) return read_callback(*callbacks, draft);
  for (const Node& callback : callbacks->items) read_callback(callback, draft);
}

void read_lightning_ranks(const Node* trainer, Draft& draft) {
  const Node* devices = child(trainer, "devices");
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

void read_trainer_options(const Node* trainer, const Node* callbacks, Draft& draft) {
  draft.set("host", Node::string("lightning"));
  draft.section("trainer", trainer);
  draft.section("data", trainer);
  for (const std::string_view phase : {"train", "val"})
    draft.set(fmt::format("data.{}", phase), Node::string("unknown"));
  read_callbacks(callbacks, draft);
  if (trainer == nullptr) return;
  if (!trainer->is_map() || !is_settled(*trainer)) {
    return draft.cannot_tell(
        "the trainer's options are in another file; give the whole config, as --print_config prints it",
        trainer);
  }
  for (const Node& option : trainer->items) {
    if (std::ranges::count(copied_trainer_options(), option.key) > 0) read_trainer_option(option, draft);
    doubt_misspelt_option(option, draft);
  }
  if (const Node* overfit = child(trainer, "overfit_batches");
      overfit != nullptr && settled_number(overfit) != 0) {
    draft.copy_number("trainer.limit_train_batches", overfit);
    draft.copy_number("trainer.limit_val_batches", overfit);
  }
  if (child(trainer, "max_time") != nullptr)
    draft.notes.emplace_back("this holds if max_time does not end the run first");
  read_callbacks(child(trainer, "callbacks"), draft);
  read_callbacks(child(trainer, "callbacks+"), draft);
  read_checkpoint_path(child(trainer, "resume_from_checkpoint"), draft);
  read_lightning_ranks(trainer, draft);
}

void read_checkpoint_path(const Node* path, Draft& draft) {
  if (path == nullptr || (path->is_scalar() && path->text.empty())) return;
  draft.lacks("resume_step",
              "the global step of the checkpoint (for one saved at an epoch's end, set resume_epoch)", path);
}

}  // namespace profsim::hosts::lightning
