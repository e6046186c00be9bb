#pragma once

#include <optional>
#include <variant>

#include "hosts/hook_order.hpp"
#include "scenario/choices.hpp"
#include "world/events.hpp"

// The loop of Hugging Face's `Trainer.train()`.
namespace profsim::transformers {

enum class EvalStrategy : std::uint8_t { no, steps, epoch };
constexpr auto spellings(EvalStrategy /*tag*/) { return words("no", "steps", "epoch"); }

/// `TrainingArguments`' own names and defaults.
struct TrainingArguments {
  std::int64_t max_steps = -1;
  double num_train_epochs = 3;
  std::int64_t gradient_accumulation_steps = 1;
  EvalStrategy eval_strategy = EvalStrategy::no;
  double eval_steps = 500;  ///< under 1, a share of the run
  double eval_delay = 0;
  bool eval_on_start = false;

  bool operator==(const TrainingArguments&) const = default;
};

struct Lengths {
  std::optional<std::int64_t> train;
  std::optional<std::int64_t> val;
  bool train_unsized = false;
};

std::variant<HookOrder, Failure, Unknown> hook_order(const TrainingArguments& arguments,
                                                     const Lengths& lengths);

}  // namespace profsim::transformers
