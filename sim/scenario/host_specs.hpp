#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenario/choices.hpp"

// The sections that docs/hosts.md describes. Their schedule keys are kept as the profiler's schedule.
namespace profsim {

struct TorchtitanSpec {
  std::int64_t steps = 10'000;
  // Their defaults differ by release.
  std::optional<std::string> dump_folder;
  std::optional<std::string> save_traces_folder;

  bool operator==(const TorchtitanSpec&) const = default;
};

enum class Recipe : std::uint8_t {
  full_finetune_single_device,
  full_finetune_distributed,
  lora_finetune_single_device,
  lora_finetune_distributed,
  qat_single_device,
  qat_distributed,
  qat_lora_finetune_distributed,
  full_dpo_distributed,
  knowledge_distillation_single_device,
  knowledge_distillation_distributed,
  lora_dpo_single_device,
  lora_dpo_distributed,
  ppo_full_finetune_single_device,
  grpo_full_finetune_distributed
};
constexpr auto spellings(Recipe /*tag*/) {
  return words("full_finetune_single_device", "full_finetune_distributed", "lora_finetune_single_device",
               "lora_finetune_distributed", "qat_single_device", "qat_distributed",
               "qat_lora_finetune_distributed", "full_dpo_distributed",
               "knowledge_distillation_single_device", "knowledge_distillation_distributed",
               "lora_dpo_single_device", "lora_dpo_distributed", "ppo_full_finetune_single_device",
               "dev/grpo_full_finetune_distributed");
}

struct TorchtuneSpec {
  std::optional<Recipe> recipe;
  std::optional<std::int64_t> epochs;
  std::int64_t gradient_accumulation_steps = 1;
  std::optional<std::int64_t> max_steps_per_epoch;
  std::optional<std::string> output_dir;

  bool operator==(const TorchtuneSpec&) const = default;
};

struct MegatronSpec {
  std::optional<std::int64_t> train_iters;
  std::optional<std::int64_t> exit_interval;
  std::vector<std::int64_t> profile_ranks;
  std::optional<std::string> tensorboard_dir;

  bool operator==(const MegatronSpec&) const = default;
};

struct AccelerateSpec {
  std::optional<std::string> output_trace_dir;
  std::int64_t blocks = 1;

  bool operator==(const AccelerateSpec&) const = default;
};

/// Something that the job depends on and its config does not say. With no key, no setting can supply it.
struct Gap {
  std::string key;
  std::string reason;

  bool operator==(const Gap&) const = default;
};

/// The trainer rejects its config before it runs anything.
struct Refusal {
  JobError error = JobError::unsupported_argument;
  std::string cause;

  bool operator==(const Refusal&) const = default;
};

}  // namespace profsim
