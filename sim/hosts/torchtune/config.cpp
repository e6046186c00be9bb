#include <fmt/core.h>

#include <algorithm>

#include "document/emit.hpp"
#include "document/overlay.hpp"
#include "document/values.hpp"
#include "hosts/snippet.hpp"
#include "hosts/torchtune/torchtune.hpp"
#include "hosts/usual.hpp"
#include "readers/command_line.hpp"
#include "readers/references.hpp"

namespace profsim::hosts::torchtune {
namespace {

constexpr auto other_keys = words("_component_", "enabled", "output_dir", "cpu", "cuda", "xpu", "hpu",
                                  "profile_memory", "with_stack", "record_shapes", "with_flops");

void read_recipe(const ShellCommand& command, Draft& draft) {
  for (const Word& word : command) {
    const auto* recipe = std::ranges::find(spellings_of<Recipe>, word.text);
    const Node source{.position = word.position};
    if (recipe != spellings_of<Recipe>.end() && !word.conditional)
      draft.set("torchtune.recipe", Node::string(*recipe), &source);
    if (word.text.ends_with(".py")) {
      draft.lacks("torchtune.recipe",
                  fmt::format("which recipe's loop your own {} follows", in_quotes(word.text)), &source);
    }
  }
}

void read_profiler(const Node* profiler, Draft& draft) {
  draft.section("profiler", profiler);
  draft.section("torchtune", profiler);
  const Node* enabled = child(profiler, "enabled");
  draft.set("profiler.enabled", Node::boolean(draft.read_switch("profiler.enabled", enabled).value_or(false)),
            enabled);
  if (profiler == nullptr) return;
  if (!is_settled(*profiler))
    return draft.cannot_tell("the profiler's section comes from outside this file", profiler);
  if (!profiler->is_map()) reject(*profiler, "a map of keys and values");
  std::vector<std::string_view> own_keys;
  for (const ScheduleKey& key : schedule_keys().rows) own_keys.push_back(key.name);
  for (const Node& item : profiler->items) {
    if (std::ranges::count(own_keys, item.key) > 0) {
      draft.copy_number("torchtune." + item.key, child(profiler, item.key));
    } else if (std::ranges::count(other_keys, item.key) == 0) {
      draft.refuse(JobError::unsupported_argument,
                   fmt::format("setup_torch_profiler() takes no argument {}; {}", in_quotes(item.key),
                               suggest_word(item.key, own_keys)),
                   item);
    }
  }
  draft.copy_text("torchtune.output_dir", child(profiler, "output_dir"));
  const Node* component = child(profiler, "_component_");
  if (component != nullptr && component->text != "torchtune.training.setup_torch_profiler") {
    draft.refuse(JobError::unsupported_argument,
                 "torchtune's recipes accept no _component_ here but torchtune.training.setup_torch_profiler",
                 *component);
  }
}

void read(Config given, Draft& draft) {
  Node& config = given.tree;
  const ShellCommand& command = given.command;
  const Node flags = read_flags(command);
  if (config.items.empty()) {
    draft.cannot_tell(
        "the recipe's config was not given; name its file too ('tune cp' copies a built-in one)",
        flags.find("--config"));
  }
  apply_overrides(command, config);
  resolve_references(config);
  draft.set("host", Node::string("torchtune"));
  read_profiler(child(&config, "profiler"), draft);
  read_recipe(command, draft);
  for (const std::string_view key : {"epochs", "gradient_accumulation_steps", "max_steps_per_epoch"}) {
    const Node* value = child(&config, key);
    if (value != nullptr && value->text != "None") draft.copy_number(fmt::format("torchtune.{}", key), value);
  }
  draft.set("data.train", Node::string("unknown"));
  const Node* validation = child(&config, "run_val_every_n_steps");
  if (validation != nullptr && parse_number(*validation)) draft.copy_number("validate_every", validation);
  const Node* resumes = child(&config, "resume_from_checkpoint");
  if (draft.read_switch("resume_epoch", resumes).value_or(false)) {
    draft.lacks("resume_epoch", "how many epochs the checkpoint had finished", resumes);
  }
  read_ranks(flags, draft);
  note_hidden_flags(command, draft);
}

Claim claim_document(const Node& map) {
  const bool has_own_keys = holds_key(map, "_component_") ||
                            has_any(map, {"profiler.wait_steps", "profiler.warmup_steps",
                                          "profiler.active_steps", "profiler.num_cycles"}) ||
                            (has_any(map, {"profiler.enabled"}) && has_any(map, {"epochs"}));
  return has_own_keys ? Claim::certain : Claim::none;
}

Claim claim_command(const ShellCommand& command) {
  const auto tune_run = [](const Word& first, const Word& second) {
    return first.text == "tune" && second.text == "run";
  };
  return std::ranges::adjacent_find(command, tune_run) != command.end() ? Claim::fair : Claim::none;
}

std::string write(const Scenario& before, const Scenario& after) {
  Node changes = changes_in("torchtune", before, after);
  if (turns_on(before, after)) changes.set("enabled", Node::boolean(true));
  return changes.items.empty() ? "" : "profiler:\n" + to_config_yaml(changes, 2);
}

}  // namespace

Dialect dialect() {
  return {.name = "torchtune",
          .reader = ConfigReader{.claim_document = claim_document,
                                 .claim_toml = in_every_job<Claim::none>,
                                 .claim_command = claim_command,
                                 .overlay = overlay,
                                 .read = read},
          .can_write = usual::can_write_schedule_keys,
          .write = write,
          .write_without_drop_in = nullptr,
          .holds_schedule = true};
}

}  // namespace profsim::hosts::torchtune
