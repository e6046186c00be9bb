#include "hosts/lightning/find_objects.hpp"

#include <set>

#include "document/emit.hpp"
#include "hosts/lightning/trainer_options.hpp"
#include "readers/names.hpp"

namespace profsim::hosts::lightning {
namespace {

constexpr auto profiler_words = words("pytorch", "simple", "advanced", "xla");
/// Options that other trainers are not seen to have.
constexpr auto telling_options = words(
    "limit_train_batches", "limit_val_batches", "limit_test_batches", "limit_predict_batches",
    "num_sanity_val_steps", "val_check_interval", "check_val_every_n_epoch", "accumulate_grad_batches",
    "fast_dev_run", "overfit_batches", "gradient_clip_val", "enable_checkpointing", "enable_progress_bar",
    "enable_model_summary", "default_root_dir", "barebones", "stochastic_weight_avg");

const Node* class_of(const Node& node) {
  for (const std::string_view key : {"_target_", "class_path", "target"}) {
    if (const Node* path = given(node, key); path != nullptr && path->is_scalar()) return path;
  }
  return nullptr;
}

std::ptrdiff_t count_options(const Node& map) {
  return std::ranges::count_if(map.items,
                               [](const Node& item) { return find_trainer_option(item.key) != nullptr; });
}

std::ptrdiff_t count_settings(const Node& map) {
  return std::ranges::count_if(map.items, [](const Node& item) { return !is_loader_key(item.key); });
}

std::ptrdiff_t count_telling_options(const Node& map) {
  return std::ranges::count_if(map.items,
                               [](const Node& item) { return is_among(item.key, telling_options); });
}

bool is_profiler(const Node& node) {
  const Node* path = node.is_scalar() && node.key == "profiler" ? &node : class_of(node);
  return path != nullptr && (path->text.ends_with("Profiler") || path->text == "torch.profiler.profile" ||
                             (path == &node && is_among(folded(node.text), profiler_words)));
}

/// Under a key that does not say what it is, a map has to hold nothing else.
bool holds_options_alone(const Node& map) {
  const Node* profiler = given(map, "profiler");
  return map.is_map() && count_options(map) == count_settings(map) &&
         ((profiler != nullptr && is_profiler(*profiler)) || count_telling_options(map) > 1);
}

void list_trainers(const Node& node, const Node& holder, bool is_at_top, std::vector<FoundTrainer>& found) {
  const Node* target = class_of(node);
  const bool is_named = node.key == "trainer" || (has_part(node.key, words("trainer")) && target == nullptr);
  const Node* arguments = given(node, given(node, "params") != nullptr ? "params" : "init_args");
  // A `class_path` among the options is more likely a slip of indentation.
  const bool is_usual = is_at_top && node.key == "trainer" && !node.is_null();
  if (target != nullptr && ((is_usual && (target->key == "_target_" || arguments != nullptr)) ||
                            target->text.ends_with(is_named ? "Trainer" : ".Trainer")))
    return found.push_back(
        {arguments != nullptr && target->key != "_target_" ? arguments : &node, &holder, target});
  const bool is_mostly_options = count_options(node) > 0 && 2 * count_options(node) >= count_settings(node);
  if ((is_named && is_mostly_options) || (target == nullptr && holds_options_alone(node)))
    return found.push_back({&node, &holder});
  const std::size_t count_before = found.size();
  for (const Node& item : node.items) list_trainers(item, node, &node == &holder, found);
  if (is_usual && found.size() == count_before) found.push_back({&node, &holder});
}

void list_profilers(const Node& node, std::vector<const Node*>& found) {
  if (is_profiler(node) && node.key != "trainer") return found.push_back(&node);
  if (has_part(node.key, words("callbacks"))) return;
  for (const Node& item : node.items) list_profilers(item, found);
}

bool holds_lightning_path(const Node& node) {
  return std::ranges::any_of(words("lightning.", "pytorch_lightning.", "profsim.lightning."),
                             [&node](std::string_view package) { return node.text.starts_with(package); }) ||
         std::ranges::any_of(node.items, holds_lightning_path);
}

}  // namespace

std::vector<FoundTrainer> find_trainers(const Node& config) {
  std::vector<FoundTrainer> found;
  list_trainers(config, config, false, found);
  if (found.empty() && count_telling_options(config) > 1) return {{&config, &config, nullptr, true}};
  std::set<std::string> seen;
  std::erase_if(found,
                [&seen](const FoundTrainer& each) { return !seen.insert(to_flow(*each.options)).second; });
  return found;
}

std::vector<const Node*> find_profilers(const Node& config) {
  std::vector<const Node*> found;
  list_profilers(config, found);
  std::set<std::string> seen;
  std::erase_if(found, [&seen](const Node* each) { return !seen.insert(to_flow(*each)).second; });
  return found;
}

bool names_lightning(const Node& config) {
  return has_any(config, {"seed_everything", "lightning.trainer"}) || holds_lightning_path(config);
}

bool are_lightnings(const Node& options) {
  if (count_telling_options(options) > 0 && 2 * count_options(options) >= count_settings(options))
    return true;
  const Node* profiler = given(options, "profiler");
  if (profiler == nullptr)
    return has_any(options, {"max_epochs", "profiler"}) && count_options(options) == count_settings(options);
  return is_profiler(*profiler) || (profiler->is_scalar() && nearest_word(profiler->text, profiler_words));
}

}  // namespace profsim::hosts::lightning
