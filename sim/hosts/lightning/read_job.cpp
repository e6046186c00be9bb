// What both dialects do with a config once it is put together.
#include <fmt/format.h>

#include "document/emit.hpp"
#include "hosts/lightning/find_objects.hpp"
#include "readers/mentions.hpp"
#include "readers/names.hpp"
#include "readers/outside_flags.hpp"

namespace profsim::hosts::lightning {
namespace {

bool is_lightnings_trainer(const FoundTrainer& trainer) {
  return trainer.target == nullptr || ClassCall(*trainer.target).is_lightnings("Trainer");
}

/// Why the config is not taken for Lightning's, or nothing.
std::string sign_of_other_trainer(const Node& config, const FoundTrainer& trainer, const Node* profiler,
                                  bool is_launched_as_cli, const Draft& draft) {
  if (!is_lightnings_trainer(trainer) && !draft.host_is_named()) {
    return fmt::format("the trainer is {}, which is not Lightning's, and whose code is not read",
                       in_quotes(trainer.target->text));
  }
  const bool is_shown = is_launched_as_cli || draft.host_is_named() || names_lightning(config) ||
                        trainer.target != nullptr || trainer.shares_map ||
                        (trainer.options != nullptr && are_lightnings(*trainer.options)) ||
                        (profiler != nullptr && ClassCall(*profiler).is_lightnings("PyTorchProfiler"));
  return is_shown ? "" : "nothing here shows that the trainer is Lightning's, or another that profsim models";
}

std::string name_and_line(const Node& node) {
  return fmt::format("{} on line {}", in_quotes(node.key), node.key_position.line);
}

/// The one that the Trainer gets, or null.
const Node* choose_profiler(const FoundTrainer& trainer, std::vector<const Node*> others, const Node& config,
                            Style style, Draft& draft) {
  const Node* own = child(trainer.options, "profiler");
  if (own != nullptr) {
    std::erase_if(others, [text = to_flow(*own)](const Node* other) { return to_flow(*other) == text; });
    others.insert(others.begin(), own);
  }
  if (others.size() > 1) {
    draft.cannot_tell(
        fmt::format("there are two profilers, {} and {}, and only your code says which is used; "
                    "remove the other for this check",
                    name_and_line(*others[0]), name_and_line(*others[1])),
        others[1]);
  }
  if (own != nullptr || others.empty()) return own;
  const Node* profiler = others.front();
  if (trainer.options != nullptr && style == Style::cli) {
    draft.cannot_tell(
        fmt::format("{} stands outside 'trainer', where only your own code could take it; check its "
                    "indentation",
                    in_quotes(profiler->key)),
        profiler);
  } else if (profiler != &config) {
    draft.notes.push_back(
        fmt::format("your script is taken to pass {} to the Trainer", in_quotes(profiler->key)));
  }
  return profiler;
}

bool names_config_file(const Node& value) {
  return value.text.ends_with(".yaml") || value.text.ends_with(".yml") ||
         (value.is_list() && std::ranges::any_of(value.items, names_config_file));
}

/// Many projects lay a config over the files that one of its keys names.
void doubt_inherited_files(const Node& config, Draft& draft) {
  constexpr auto inheriting_parts = words("base", "bases", "include", "includes", "extends", "inherit",
                                          "inherits", "import", "imports", "parent", "parents");
  for (const Node& item : config.items) {
    const bool inherits =
        has_part(item.key, inheriting_parts) || item.key == "config" || item.key == "configs";
    if (!(inherits && names_config_file(item)) && item.key != "<<") continue;
    draft.cannot_tell(
        fmt::format("{} brings in other files by your own code's rules; give the whole config, as "
                    "--print_config prints it",
                    in_quotes(item.key)),
        &item);
  }
}

/// A Trainer takes its defaults from PL_TRAINER_*, and LightningCLI may take any key from PL_*__*.
void doubt_environment(const ShellCommand& variables, Draft& draft) {
  for (const Word& variable : variables) {
    const std::string name = variable.text.substr(0, variable.text.find('='));
    if (!name.starts_with("PL_") || (!has_part(name, words("trainer", "config", "ckpt")))) continue;
    const Node source{.position = variable.position};
    draft.cannot_tell(
        fmt::format("the variable {} can set the Trainer's options; give them after -- in its place",
                    in_quotes(name)),
        &source);
  }
}

/// Those in words that the dialect has not already laid over the config.
Mentions mentions_in_command(const ShellCommand& command, Style style) {
  const auto is_trainer_flag = [](std::string_view name) { return name.starts_with("--trainer"); };
  const auto is_override = [](std::string_view name) { return !name.starts_with("--"); };
  return style == Style::cli ? mentions_in(command, is_trainer_flag) : mentions_in(command, is_override);
}

Mentions mentions_as_written(const Config& input, Style style) {
  if (style == Style::hydra) return mentions_in(input.tree) + mentions_in_command(input.command, style);
  Mentions seen;
  for (const Node& document : input.documents) seen = std::move(seen) + mentions_in(document);
  return std::move(seen) + mentions_in(input.command);
}

/// The model's own settings that reach the profiler, at any depth.
void doubt_model_settings(const Node& node, Draft& draft) {
  const bool limits_steps =
      has_any(draft.tree, {"trainer.max_steps"}) && draft.tree.find_path("trainer.max_steps")->text != "-1";
  const std::optional<Version> torch = draft.pinned_release("torch");
  if (node.text.ends_with("LBFGS") && draft.may_profile() && !has_any(draft.tree, {"profiler.policy"})) {
    draft.cannot_tell(
        "LBFGS runs training_step several times for each batch, and each run steps the profiler", &node);
  } else if (node.key == "automatic_optimization" && parse_boolean(node) == false && limits_steps) {
    draft.lacks("trainer.max_steps",
                "how many batches max_steps allows, since manual optimization counts each step()", &node);
  } else if (has_part(node.key, words("compile")) && !is_switched_off(node) && torch &&
             !profsim::Behaviour{*torch}.module_ranges_compile) {
    return draft.lacks("model.compiled", fmt::format("whether {} compiles the module", in_quotes(node.key)),
                       &node);
  }
  for (const Node& item : node.items) doubt_model_settings(item, draft);
}

}  // namespace

void read_job(const Config& input, Style style, bool is_launched_as_cli, Draft& draft) {
  const Node& config = input.tree;
  const std::vector<FoundTrainer> trainers = find_trainers(config);
  const FoundTrainer trainer = trainers.empty() ? FoundTrainer() : trainers.front();
  const std::vector<const Node*> profilers = find_profilers(config);
  const bool is_incomplete = draft.tree.find("unknown") != nullptr;
  const std::string other_trainer = sign_of_other_trainer(
      config, trainer, profilers.empty() ? nullptr : profilers.front(), is_launched_as_cli, draft);
  if (!other_trainer.empty() && !is_incomplete)
    return give_up_on_trainer(other_trainer, mentions_as_written(input, style), draft);

  if (!is_lightnings_trainer(trainer))
    draft.notes.push_back(in_quotes(trainer.target->text) +
                          " is taken to keep the loops of Lightning's Trainer");
  if (trainers.size() > 1) {
    draft.cannot_tell(
        fmt::format("there are two sets of Trainer options, {} and {}, and only your code says which "
                    "is used; remove the other for this check",
                    name_and_line(*trainers[0].options), name_and_line(*trainers[1].options)),
        trainers[1].options);
  }
  doubt_inherited_files(config, draft);
  doubt_environment(input.environment, draft);
  const Node* profiler = choose_profiler(trainer, profilers, config, style, draft);
  if (profiler == &config || (trainer.options == &config && config.items.size() == 1)) {
    draft.notes.emplace_back(
        "only a profiler is given, so the Trainer's options are taken to be its defaults");
  } else if (trainer.options == nullptr && profiler != nullptr) {
    draft.lacks("trainer.max_epochs",
                "the Trainer's options, which are not in this config (set each that you pass)", profiler);
  } else if (trainer.options == nullptr && !is_launched_as_cli && !draft.host_is_named() &&
             config.find("seed_everything") == nullptr) {
    draft.cannot_tell("no Lightning Trainer is in this config; give the one that has it too", nullptr);
  }
  if (const Node* recursive = child(trainer.options, "_recursive_");
      recursive != nullptr && parse_boolean(*recursive) != true &&
      child(child(trainer.options, "profiler"), "_target_") != nullptr) {
    draft.cannot_tell(
        "with _recursive_ off, Hydra does not build the profiler, so your script decides what it becomes",
        recursive);
  }

  draft.set("host", Node::string("lightning"));
  draft.section("profiler", trainer.options);
  read_profiler(profiler, style, draft);
  const Node& holder = trainer.holder != nullptr ? *trainer.holder : config;
  read_trainer_options(trainer.options, trainer.shares_map, draft);
  if (&holder != trainer.options) read_callbacks(child(&holder, "callbacks"), draft);
  if (&holder != &config) read_callbacks(child(&config, "callbacks"), draft);
  const Node* call = draft.tree.find("calls");
  const bool fits = call == nullptr || call->text == "fit";
  if (profiler != &config) read_stages(config, style, fits, draft);
  if (&holder != &config) read_stages(holder, style, fits, draft);
  doubt_model_settings(config, draft);
  doubt_profiling_off(mentions_in(config, profiler) + mentions_in_command(input.command, style) +
                          mentions_in(input.environment),
                      draft);
  doubt_hidden_flags(input.command, draft);
}

}  // namespace profsim::hosts::lightning
