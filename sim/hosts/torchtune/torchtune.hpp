#pragma once

#include "hosts/host.hpp"

namespace profsim::hosts::torchtune {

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

struct Spec {
  std::optional<Recipe> recipe;
  std::optional<std::int64_t> epochs;
  std::int64_t gradient_accumulation_steps = 1;
  std::optional<std::int64_t> max_steps_per_epoch;
  std::optional<std::string> output_dir;

  bool operator==(const Spec&) const = default;
};

inline const Spec& spec_of(const Scenario& job) { return job.host_keys.as<Spec>(); }
inline Spec& spec_of(Scenario& job) { return job.host_keys.as<Spec>(); }

/// What differs between releases, one row each.
struct Behaviour {
  Version release;

  bool names_every_rank_zero = release.is_between({0, 4}, {0, 7});
  bool full_finetune_reworked = release >= Version{0, 7};
  bool validates = release >= Version{0, 7};
};

ScheduleKeys schedule_keys();
HostKeyTable keys();
Advice advice();
Dialect dialect();
void write(const Scenario& before, const Scenario& after, ConfigEditor& editor);

}  // namespace profsim::hosts::torchtune
