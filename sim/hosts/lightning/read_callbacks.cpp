// What a Trainer's callbacks do to the run, as far as their classes' names tell.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "document/numbers.hpp"
#include "hosts/lightning/config.hpp"
#include "readers/mentions.hpp"

namespace profsim::hosts::lightning {
namespace {

/// How the names of Lightning's callbacks end that move no batch and no call on the profiler.
constexpr auto harmless_callbacks =
    words("Callback", "Checkpoint", "Finetuning", "ModelSummary", "Monitor", "PredictionWriter",
          "ProgressBar", "ProgressBarBase", "Pruning", "Timer", "WeightAveraging");

/// A GradientAccumulationScheduler's factor in each epoch up to its last change. Empty unless all are
/// numbers.
std::vector<std::int64_t> factors_by_epoch(const Node& scheduling) {
  constexpr std::int64_t most_epochs = 1000;
  if (!scheduling.is_map() || !is_settled(scheduling) || scheduling.items.empty()) return {};
  std::map<std::int64_t, std::int64_t> changes{{0, 1}};
  for (const Node& item : scheduling.items) {
    const std::int64_t epoch = parse_digits(item.key).value_or(most_epochs);
    const std::int64_t factor = is_settled(item) ? parse_digits(item.text).value_or(0) : 0;
    if (epoch >= most_epochs || factor == 0) return {};
    changes[epoch] = factor;
  }
  std::vector<std::int64_t> factors;
  for (const auto& [epoch, factor] : changes) {
    while (std::ssize(factors) < epoch) factors.push_back(factors.back());
    factors.push_back(factor);
  }
  return factors;
}

void read_accumulation(const Node& node, const ClassCall& callback, Draft& draft) {
  constexpr std::string_view key = "trainer.accumulate_grad_batches";
  const Node* scheduling =
      callback.is_lightnings("GradientAccumulationScheduler") ? callback.argument("scheduling") : nullptr;
  const auto factors = scheduling != nullptr ? factors_by_epoch(*scheduling) : std::vector<std::int64_t>();
  // Lightning refuses the callback beside a factor of the Trainer's own.
  const Node* own = draft.tree.find_path(key);
  if (factors.empty() || (own != nullptr && own->text != "1"))
    return draft.lacks(key, "the accumulation, which a callback changes from epoch to epoch", &node);
  Node list = Node::list();
  for (const std::int64_t factor : factors) list.push_back(Node::number(factor));
  draft.set("trainer.accumulation_by_epoch", std::move(list), &node);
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
  const std::string& whole_name = path != nullptr ? path->text : node.key;
  const std::string name = printable(whole_name.substr(whole_name.rfind('.') + 1));
  const auto says = [text = folded(name)](std::string_view part) {
    return text.find(part) != std::string::npos;
  };
  if (says("stochasticweightaveraging")) return draft.set("callbacks", Node::string("swa"), &node);
  if (says("finder") || says("tuner")) return lack_trial_batches(node, draft);
  // A capture holds what the others really did.
  if (draft.witness == Witness::run) return;
  const bool is_source = draft.witness == Witness::source;
  if (says("profil") || callback.argument("active") != nullptr) {
    draft.cannot_tell(
        fmt::format("the callback {} seems to profile, and its code is not read{}", in_quotes(whole_name),
                    is_source ? "" : "; check the job's Python script, or run it under 'profsim watch'"),
        &node);
  } else if (callback.is_lightnings("ModelCheckpoint")) {
    const Node* every = callback.argument("every_n_train_steps");
    if (every != nullptr && parse_number(*every)) draft.copy_number("checkpoint_every", every);
  } else if (says("accumulat")) {
    read_accumulation(node, callback, draft);
  } else if (callback.is_lightnings("Timer") && callback.argument("duration") != nullptr) {
    // A Trainer turns its max_time into one.
    read_time_limit(node, draft.witness == Witness::object ? "max_time" : "Timer", draft);
  } else if (says("stop") || says("preempt") || says("terminat") || (is_source && says("timer"))) {
    assume_no_early_stop(node, name, "; --set faults.stop_at=val:N tries a stop", draft);
  } else if (!draft.may_profile()) {
    return;
  } else if (callback.is_lightnings("LambdaCallback")) {
    draft.cannot_tell("what a LambdaCallback's functions do to the run is not read", &node);
  } else if (!callback.is_in_lightning()) {
    if (is_source) assume_no_early_stop(node, "a callback whose code is not read", "", draft);
  } else if (std::ranges::none_of(harmless_callbacks,
                                  [&name](std::string_view end) { return name.ends_with(end); })) {
    draft.cannot_tell(fmt::format("what Lightning's {} does to the run is not modelled", name), &node);
  }
}

}  // namespace

void lack_trial_batches(const Node& source, Draft& draft) {
  draft.lacks("callbacks",
              "the trial batches that tuning runs, which step the profiler too ([] if there are none)",
              &source);
}

void assume_no_early_stop(const Node& source, std::string_view what, std::string_view hint, Draft& draft) {
  if (draft.witness == Witness::source)
    return draft.lacks("values.stops_early",
                       fmt::format("whether {} ends the run early (false if it does not)", what), &source);
  draft.notes.push_back(fmt::format("this holds if {} does not end the run first{}", what, hint));
}

void read_time_limit(const Node& source, std::string_view name, Draft& draft) {
  assume_no_early_stop(source, name, "", draft);
  // With a time limit, Lightning drops its default of 1000 epochs.
  if (draft.tree.find_path("trainer.max_epochs") == nullptr)
    draft.set("trainer.max_epochs", Node::number(-1), &source);
}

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

bool ClassCall::is_in_lightning() const {
  return path != nullptr &&
         (path->text.starts_with("lightning.") || path->text.starts_with("pytorch_lightning."));
}

bool ClassCall::is_lightnings(std::string_view class_name) const {
  if (path == nullptr) return false;
  const std::string_view text = path->text;
  return text == class_name || (is_in_lightning() && text.substr(text.rfind('.') + 1) == class_name);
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

}  // namespace profsim::hosts::lightning
