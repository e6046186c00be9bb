// The keys around a Trainer by which a user's script picks its calls, or resumes.
#include <fmt/format.h>

#include "hosts/lightning/config.hpp"
#include "readers/mentions.hpp"
#include "readers/names.hpp"

namespace profsim::hosts::lightning {
namespace {

constexpr auto training_words = words("fit", "train", "training");
constexpr auto other_stage_words = words("test", "testing", "predict", "prediction", "inference", "validate",
                                         "eval", "evaluate", "evaluation", "tune", "finder");
constexpr auto joining_words =
    words("do", "run", "only", "after", "before", "at", "on", "start", "end", "first", "best", "final",
          "model", "enable", "auto", "mode", "lr", "use");
constexpr auto choice_keys = words("run", "runs", "stage", "stages", "mode", "action", "task", "task_name",
                                   "job_type", "command", "phase", "phases", "run_mode", "run_type");
/// Their keys are an object's own arguments.
constexpr auto object_sections =
    words("data", "dataset", "datamodule", "model", "module", "trainer", "logger", "loggers", "wandb",
          "callbacks", "hydra", "optimizer", "profiler");

bool names_other_stage(const Node& value) {
  return has_part(value.text, other_stage_words) || !is_settled(value) ||
         std::ranges::any_of(value.items,
                             [](const Node& item) { return item.is_scalar() && names_other_stage(item); });
}

bool may_change_calls(const Node& item) {
  if (is_among(item.key, choice_keys)) return !item.is_map() && names_other_stage(item);
  const bool is_switch_name = std::ranges::all_of(name_parts(item.key), [](const std::string& part) {
    return is_among(part, training_words) || is_among(part, other_stage_words) ||
           is_among(part, joining_words) || part == "skip" || part == "no";
  });
  const std::optional<bool> value = parse_boolean(item);
  if (!is_switch_name || !item.is_scalar() || (!value && is_settled(item))) return false;
  const bool is_wanted = value != has_part(item.key, words("skip", "no"));
  if (has_part(item.key, other_stage_words)) return is_wanted;
  return has_part(item.key, training_words) && (!value || !is_wanted);
}

void read_resume_key(const Node& item, Draft& draft) {
  if (!item.is_scalar() || is_switched_off(item)) return;
  const bool resumes =
      has_part(item.key, words("resume")) && !has_part(item.key, words("ignore", "id", "wandb"));
  const bool names_checkpoint =
      item.key == "ckpt_path" ||
      (is_among(item.key, words("ckpt", "checkpoint_path")) && item.text.ends_with(".ckpt"));
  if (resumes && parse_boolean(item)) {
    draft.may_resume = true;
  } else if (resumes || names_checkpoint) {
    read_checkpoint_path(&item, draft);
  }
}

void read_loose_keys(const Node& section, Words already_read, bool fits, Draft& draft) {
  for (const Node& item : section.items) {
    if (is_among(item.key, already_read)) continue;
    if (fits) read_resume_key(item, draft);
    if (!may_change_calls(item)) continue;
    draft.lacks(
        "calls",
        fmt::format("which of fit, validate, test and predict your script calls for {}, as in [fit, test]",
                    in_quotes(item.key)),
        &item);
  }
}

}  // namespace

void read_stages(const Node& config, Style style, bool fits, Draft& draft) {
  // lightning-hydra-template has `train` and `test`, and had `test_after_training`.
  std::vector<std::string_view> already_read;
  const auto read_flag = [&](std::string_view key) -> std::optional<bool> {
    const Node* node = style == Style::hydra ? given(config, key) : nullptr;
    const std::optional<bool> value = node != nullptr ? parse_boolean(*node) : std::nullopt;
    if (value) already_read.push_back(key);
    return value;
  };
  const bool trains = read_flag("train") != false;
  const Node* is_quick = draft.tree.find_path("trainer.fast_dev_run");
  const bool tests_after =
      read_flag("test_after_training") == true && (is_quick == nullptr || is_switched_off(*is_quick));
  const bool tests = read_flag("test") == true || tests_after;
  if (!trains || tests) {
    Node calls = Node::list();
    if (trains) calls.push_back(Node::string("fit"));
    if (tests) calls.push_back(Node::string("test"));
    draft.set("calls", std::move(calls),
              given(config, !tests        ? "train"
                            : tests_after ? "test_after_training"
                                          : "test"));
  }
  read_loose_keys(config, already_read, fits && trains, draft);
  for (const Node& section : config.items) {
    if (section.is_map() && !has_part(section.key, object_sections) && ClassCall(section).path == nullptr)
      read_loose_keys(section, {}, fits && trains && !has_part(section.key, other_stage_words), draft);
  }
}

}  // namespace profsim::hosts::lightning
