#pragma once

#include "document/values.hpp"
#include "hosts/hook_order.hpp"
#include "readers/draft.hpp"
#include "scenario/scenario.hpp"

// The loop of Hugging Face's `Trainer.train()`.
namespace profsim::hosts::transformers {

inline constexpr Version checked_release{5, 9, 0};

enum class EvalStrategy : std::uint8_t { no, steps, epoch };
constexpr auto spellings(EvalStrategy /*tag*/) { return words("no", "steps", "epoch"); }

/// `TrainingArguments`' own names and defaults.
struct TrainingArguments {
  std::int64_t max_steps = -1;
  Number num_train_epochs = std::int64_t{3};
  std::int64_t gradient_accumulation_steps = 1;
  EvalStrategy eval_strategy = EvalStrategy::no;
  Number eval_steps = std::int64_t{500};  ///< under 1, a share of the run
  Number eval_delay = std::int64_t{0};
  bool eval_on_start = false;

  bool operator==(const TrainingArguments&) const = default;
};

inline bool evaluates(const TrainingArguments& arguments) {
  return arguments.eval_strategy != EvalStrategy::no || arguments.eval_on_start;
}

void read_options(const Node& options, Draft& draft);

/// The job gives the lengths of the data, and `release` is that of transformers.
Planned<HookOrder> hook_order(const TrainingArguments& arguments, const Scenario& job,
                              const Version& release);

}  // namespace profsim::hosts::transformers
