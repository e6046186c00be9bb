#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "document/overlay.hpp"
#include "document/text_file.hpp"
#include "document/values.hpp"
#include "hosts/lightning/config.hpp"
#include "readers/references.hpp"

namespace profsim::hosts::lightning {
namespace {

constexpr std::string_view compose_advice =
    "check the composed config instead: python YOUR_SCRIPT.py YOUR_OVERRIDES --cfg job --resolve | profsim "
    "check -";

/// Groups that by convention hold nothing of the trainer's.
constexpr auto unrelated_groups =
    words("model", "module", "data", "datamodule", "dataset", "optimizer", "scheduler", "lr_scheduler",
          "loss", "logger", "paths", "extras", "transforms");

/// Whether the group's file, if it lies beside the config, reaches outside its own section.
bool reaches_outside(const Node& choice, std::string_view group) {
  const std::filesystem::path file =
      std::filesystem::path(choice.position.file()).parent_path() / group / (choice.text + ".yaml");
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;
  const std::string text = read_text(file).text;
  return text.find("@package") != std::string::npos || text.find("- /") != std::string::npos;
}

void read_defaults_list(const Node* defaults, Draft& draft) {
  if (defaults == nullptr || !defaults->is_list()) return;
  std::vector<std::string> passed_over;
  for (const Node& entry : defaults->items) {
    const Node& choice = entry.is_map() && entry.items.size() == 1 ? entry.items.front() : entry;
    std::string_view group = choice.key.empty() ? choice.text : choice.key;
    group.remove_prefix(group.rfind(' ') + 1);
    group.remove_prefix(group.starts_with('/') ? 1 : 0);
    if (choice.is_null() || group == "_self_" || group == "hydra" || group.starts_with("hydra/")) continue;
    if (entry.is_map() && std::ranges::count(unrelated_groups, group) > 0 &&
        !reaches_outside(choice, group)) {
      passed_over.emplace_back(group);
      continue;
    }
    return draft.cannot_tell(fmt::format("the defaults list brings in {}, which could change the answer; {}",
                                         in_quotes(group), compose_advice),
                             &entry);
  }
  if (passed_over.empty()) return;
  draft.notes.push_back(
      fmt::format("the defaults for {} are taken to leave the trainer as it is", joined(passed_over)));
}

/// `experiment=big` picks a file, where `trainer.max_epochs=3` sets a value.
void refuse_group_overrides(const Node& config, const ShellCommand& command, Draft& draft) {
  for (const Word& word : command) {
    const std::size_t equals = word.text.find('=');
    if (word.text.starts_with('-') || equals == std::string::npos) continue;
    const std::string key =
        word.text.substr(word.text.find_first_not_of("+~"), equals - word.text.find_first_not_of("+~"));
    const Node* old = config.find(key);
    if (key.find('.') != std::string::npos || key == "ckpt_path" || (old != nullptr && !old->is_map()) ||
        std::ranges::count(unrelated_groups, key) > 0)
      continue;
    const Node source{.position = word.position};
    draft.cannot_tell(fmt::format("{} may pick a config group, which could change the answer; {}",
                                  in_quotes(word.text), compose_advice),
                      &source);
  }
}

void find_targets(const Node& node, std::string_view suffix, std::vector<const Node*>& found) {
  const Node* target = given(node, "_target_");
  if (target != nullptr && target->text.ends_with(suffix)) return found.push_back(&node);
  for (const Node& item : node.items) find_targets(item, suffix, found);
}

/// The section under `usual`, or else the first whose `_target_` ends so.
const Node* find_object(const Node& config, const Node* usual, std::string_view suffix) {
  if (usual != nullptr) return usual;
  std::vector<const Node*> found;
  find_targets(config, suffix, found);
  return found.empty() ? nullptr : found.front();
}

/// The `train` and `test` switches of lightning-hydra-template.
void read_stages(const Node& config, Draft& draft) {
  const auto flag = [&config](std::string_view key) {
    const Node* node = given(config, key);
    return node != nullptr ? parse_boolean(*node) : std::nullopt;
  };
  if (flag("train") != false) read_checkpoint_path(given(config, "ckpt_path"), draft);
  if (flag("train") != false && flag("test") != true) return;
  Node calls = Node::list();
  if (flag("train") != false) calls.push_back(Node::string("fit"));
  if (flag("test") == true) calls.push_back(Node::string("test"));
  draft.set("calls", std::move(calls), given(config, flag("test") == true ? "test" : "train"));
}

void read_hydra(Config input, Draft& draft) {
  Node& config = input.tree;
  const ShellCommand& command = input.command;
  if (config.items.empty())
    draft.cannot_tell(fmt::format("only overrides were given; {}", compose_advice), nullptr);
  read_defaults_list(given(config, "defaults"), draft);
  refuse_group_overrides(config, command, draft);
  apply_overrides(command, config);
  resolve_references(config);

  const Node* trainer = find_object(config, child(&config, "trainer"), ".Trainer");
  if (const Node* target = child(trainer, "_target_");
      target != nullptr && !ClassCall(*trainer).is_lightnings("Trainer")) {
    draft.cannot_tell(fmt::format("the trainer is {}, which is not Lightning's, and whose code is not read",
                                  in_quotes(target->text)),
                      target);
  } else if (trainer == nullptr) {
    draft.cannot_tell(fmt::format("no Lightning Trainer is in this config; {}", compose_advice), nullptr);
  }
  const Node* profiler = child(trainer, "profiler");
  if (profiler == nullptr) {
    profiler = find_object(config, child(&config, "profiler"), "Profiler");
    if (profiler != nullptr)
      draft.notes.push_back(
          fmt::format("your script is taken to pass {} to the Trainer", in_quotes(profiler->key)));
  } else if (const Node* recursive = child(trainer, "_recursive_");
             recursive != nullptr && parse_boolean(*recursive) != true && profiler->is_map()) {
    draft.cannot_tell(
        "with _recursive_ off, Hydra does not build the profiler, so your script decides what it becomes",
        recursive);
  }
  draft.section("profiler", trainer);
  read_trainer_options(trainer, child(&config, "callbacks"), draft);
  read_profiler(profiler, Style::hydra, draft);
  read_stages(config, draft);
  note_hidden_flags(command, draft);
}

Claim claim_hydra_document(const Node& map) {
  const Node* defaults = map.find("defaults");
  return holds_key(map, "_target_") || (defaults != nullptr && defaults->is_list()) || has_any(map, {"hydra"})
             ? Claim::strong
             : Claim::none;
}

Claim claim_hydra_command(const ShellCommand& command) {
  return has_word_starting(command, {"trainer.", "+trainer.", "++trainer."}) ? Claim::fair : Claim::none;
}

}  // namespace

Dialect hydra_dialect() {
  return {.name = "hydra",
          .reader = ConfigReader{.claim_document = claim_hydra_document,
                                 .claim_toml = in_every_job<Claim::none>,
                                 .claim_command = claim_hydra_command,
                                 .overlay = overlay,
                                 .read = read_hydra},
          .can_write = [](const Scenario& before,
                          const Scenario& after) { return can_write(Style::hydra, before, after); },
          .write = [](const Scenario& before,
                      const Scenario& after) { return write_change(Style::hydra, before, after); },
          .write_without_drop_in = stock_profiler_in_hydra,
          .holds_schedule = true};
}

}  // namespace profsim::hosts::lightning
