// What the fields of a `TrainingArguments` come to. tests/tools/python/test_trainer_options.py holds these
// lists against the installed transformers.
#include <fmt/format.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "hosts/transformers/trainer_loop.hpp"
#include "readers/names.hpp"

namespace profsim::hosts::transformers {
namespace {

constexpr auto copied_fields = words("max_steps", "num_train_epochs", "gradient_accumulation_steps",
                                     "eval_strategy", "eval_steps", "eval_delay", "eval_on_start");
/// These divide the batches among the ranks in their own way, or were older names for a batch's size.
constexpr auto dividing_fields =
    words("accelerator_config", "parallelism_config", "split_batches", "dispatch_batches",
          "per_gpu_train_batch_size", "per_gpu_eval_batch_size");
/// Their names speak of steps or batches, and they move none but by way of a loader's length.
constexpr auto other_counting_fields =
    words("auto_find_batch_size", "batch_eval_metrics", "dataset_batch_size", "eval_accumulation_steps",
          "logging_first_step", "logging_steps", "per_device_eval_batch_size", "per_device_train_batch_size",
          "save_steps", "torch_empty_cache_steps", "warmup_steps");
constexpr auto removed_fields =
    words("dispatch_batches", "evaluation_strategy", "fp16_opt_level", "group_by_length",
          "half_precision_backend", "include_inputs_for_metrics", "include_tokens_per_second", "no_cuda",
          "overwrite_output_dir", "per_gpu_eval_batch_size", "per_gpu_train_batch_size", "save_safetensors",
          "split_batches", "use_mps_device");

/// Only the class itself is sure to refuse these, since a subclass may have them as its own.
void refuse_removed_fields(const Node& call, Draft& draft) {
  const std::optional<Version> release = draft.pinned_release("transformers");
  for (const Node& field : call.items) {
    if (!is_among(field.key, removed_fields) || field.tag == conditional_tag) continue;
    const std::string cause = fmt::format("TrainingArguments takes no {} in transformers {}",
                                          in_quotes(field.key), release.value_or(checked_release).text());
    if (!release) {
      draft.notes.push_back(cause +
                            ", so an older release is assumed; --set stack.transformers=... gives yours");
    } else if (*release >= checked_release) {
      draft.refuse(JobError::invalid_trainer, cause, field);
    }
  }
}

/// A subclass has fields of its own, so one that is not known is judged by its name.
void doubt_other_field(const Node& field, Draft& draft) {
  const auto counts = [](const std::string& word) {
    return is_among(word, words("steps", "step", "epochs", "epoch", "batch"));
  };
  if (is_among(field.key, dividing_fields)) {
    draft.lacks("data.train", "the batches on each rank, given the Trainer's " + field.key, &field);
  } else if (field.key == "auto_find_batch_size" && is_settled(field) && parse_boolean(field) == true) {
    draft.cannot_tell("with auto_find_batch_size the Trainer changes its own loop, which is not modelled",
                      &field);
  } else if (!is_among(field.key, other_counting_fields) &&
             std::ranges::any_of(split_at(field.key, '_'), counts)) {
    draft.cannot_tell(
        fmt::format("TrainingArguments has no {}, so the Trainer is not modelled", printable(field.key)),
        &field);
  }
}

/// The field whose value holds for `name`, or null if that has no effect.
const Node* field_in_force(const Node& fields, std::string_view name) {
  const auto settled = [&fields](std::string_view other) {
    const Node* field = given(fields, other);
    return field != nullptr && is_settled(*field) ? field : nullptr;
  };
  const Node* field = given(fields, name);
  if (name == "num_train_epochs") {
    const std::optional<Number> steps =
        settled("max_steps") != nullptr ? parse_number(*settled("max_steps")) : std::nullopt;
    return steps && as_double(*steps) > 0 ? nullptr : field;
  }
  if (name != "eval_steps" && name != "eval_delay") return field;
  if (settled("eval_strategy") != nullptr && settled("eval_strategy")->text == "no") return nullptr;
  return name == "eval_steps" && (field == nullptr || field->text == "0") ? given(fields, "logging_steps")
                                                                          : field;
}

}  // namespace

void read_options(const Node& options, Draft& draft) {
  if (options.find("_target_") != nullptr) return refuse_removed_fields(options, draft);
  for (const std::string_view name : copied_fields) {
    const Node* field = field_in_force(options, name);
    if (field == nullptr) continue;
    const std::string key = fmt::format("transformers.{}", name);
    is_settled(*field) ? draft.set(key, *field, field) : draft.lacks_value(key, *field);
  }
  for (const Node& field : options.items) {
    if (!field.is_null() && !is_among(field.key, copied_fields)) doubt_other_field(field, draft);
  }
}

}  // namespace profsim::hosts::transformers
