#include <fmt/core.h>

#include <algorithm>

#include "document/overlay.hpp"
#include "document/values.hpp"
#include "hosts/lightning/config.hpp"
#include "readers/hydra/compose.hpp"
#include "readers/hydra/primary.hpp"
#include "readers/hydra/search_path.hpp"
#include "readers/references.hpp"

namespace profsim::hosts::lightning {
namespace {

constexpr std::string_view compose_advice =
    "to check what Hydra itself composes: python YOUR_SCRIPT.py YOUR_OVERRIDES --cfg job | profsim check -";

/// Groups that by convention hold nothing of the trainer's.
constexpr auto unrelated_groups =
    words("model", "module", "data", "datamodule", "dataset", "optimizer", "scheduler", "lr_scheduler",
          "loss", "logger", "paths", "extras", "transforms");

Node compose_config(const Config& input, Draft& draft) {
  hydra::Composition composed = hydra::compose(input.documents, input.command);
  draft.files.insert(draft.files.end(), composed.files.begin(), composed.files.end());
  draft.notes.insert(draft.notes.end(), composed.notes.begin(), composed.notes.end());
  // With no profiler in sight, a group that was not read may be the one that adds it.
  const bool shows_profiler = holds_key(composed.config, "profiler");
  std::vector<std::string> passed_over;
  for (const hydra::Obstacle& obstacle : composed.obstacles) {
    if (shows_profiler && std::ranges::count(unrelated_groups, obstacle.absent_group) > 0) {
      if (std::ranges::count(passed_over, obstacle.absent_group) == 0)
        passed_over.push_back(obstacle.absent_group);
      continue;
    }
    const Node source{.position = obstacle.position};
    draft.cannot_tell(fmt::format("{} ({})", obstacle.reason, compose_advice),
                      obstacle.position.source ? &source : nullptr);
    // What was composed may be overridden by what was not.
    return Node::map();
  }
  if (!passed_over.empty()) {
    draft.notes.push_back(
        fmt::format("the folders of Hydra's groups {} are not there, and are taken to leave the "
                    "trainer as it is",
                    joined(passed_over)));
  }
  resolve_references(composed.config);
  return std::move(composed.config);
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
  const Node config = compose_config(input, draft);
  const ShellCommand& command = input.command;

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
  return holds_key(map, "_target_") || (defaults != nullptr && defaults->is_list()) ||
                 has_any(map, {"hydra", hydra::package_key})
             ? Claim::strong
             : Claim::none;
}

Claim claim_hydra_command(const ShellCommand& command) {
  return has_word_starting(command, {"trainer.", "+trainer.", "++trainer."}) || hydra::runs_hydra(command)
             ? Claim::fair
             : Claim::none;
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
