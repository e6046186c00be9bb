#include "hosts/transformers/trainer_loop.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "document/limits.hpp"

namespace profsim::hosts::transformers {
namespace {

struct Lengths {
  std::optional<std::int64_t> train;
  std::optional<std::int64_t> val;
  bool train_unsized = false;
};

std::optional<std::int64_t> length_of(const Loaders& loaders) {
  if (loaders.batch_counts.size() != 1) return std::nullopt;
  return loaders.batch_counts.front();
}

double real(const Number& number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

std::int64_t rounded_up(double value) {
  return static_cast<std::int64_t>(std::ceil(std::clamp(value, 0.0, static_cast<double>(limits::number))));
}

HookOrder update_hooks(std::int64_t batch_count) {
  HookOrder order;
  append_hooks(order, {"on_step_begin"});
  if (batch_count > 1) append_rounds(order, batch_count - 1, {{"batch:train"}, {"on_substep_end"}});
  append_hooks(order, {"batch:train", "on_pre_optimizer_step", "on_optimizer_step", "update", "on_step_end"});
  return order;
}

class TrainerLoop {
 public:
  TrainerLoop(const TrainingArguments& arguments, const Lengths& lengths)
      : arguments_(arguments), size_(arguments.gradient_accumulation_steps) {
    const std::int64_t leftover = *lengths.train % size_;
    // A loader with a length ends its epoch with a short update. One with none just runs out.
    (lengths.train_unsized ? stranded_batch_count_ : short_update_size_) = leftover;
    whole_update_count_ = *lengths.train / size_;
    const std::int64_t per_epoch = updates_per_epoch();
    max_steps_ = arguments.max_steps >= 0
                     ? arguments.max_steps
                     : rounded_up(real(arguments.num_train_epochs) * static_cast<double>(per_epoch));
    eval_interval_ = std::max<std::int64_t>(
        1, rounded_up(real(arguments.eval_steps) *
                      (real(arguments.eval_steps) < 1 ? static_cast<double>(max_steps_) : 1)));
    if (arguments.eval_strategy == EvalStrategy::no && !arguments.eval_on_start) return;
    append_rounds(evaluation_, lengths.val.value_or(0), {{"batch:val"}, {"on_prediction_step"}});
    append_hooks(evaluation_, {"on_evaluate"});
  }

  [[nodiscard]] std::int64_t updates_per_epoch() const {
    return whole_update_count_ + (short_update_size_ > 0 ? 1 : 0);
  }

  /// Whether an epoch ends in a short update, or the run between two evaluations.
  [[nodiscard]] bool ends_unevenly() const {
    return short_update_size_ + stranded_batch_count_ > 0 ||
           (evaluates_at(max_steps_) && max_steps_ % eval_interval_ != 0);
  }

  std::optional<HookOrder> train() {
    HookOrder order;
    append_hooks(order, {"on_train_begin"});
    if (arguments_.eval_on_start) append_rounds(order, 1, evaluation_);
    for (std::int64_t run_count = 0; step_ < max_steps_; ++run_count) {
      if (run_count == most_epochs_run || order.size() > most_hook_entries) return std::nullopt;
      if (!repeat_epochs(order)) append_rounds(order, 1, run_epoch(epoch_++));
    }
    append_hooks(order, {"on_train_end"});
    return order;
  }

 private:
  static constexpr std::int64_t most_epochs_run = 200'000;

  /// Past any delay, evaluations fall alike every so many epochs. Adds all such periods but the last as one
  /// repeat, if they are many.
  bool repeat_epochs(HookOrder& order) {
    constexpr std::int64_t fewest_periods = 16;
    constexpr auto longest_period = static_cast<std::int64_t>(most_hook_entries / 4);
    const bool by_steps = arguments_.eval_strategy == EvalStrategy::steps;
    const std::int64_t per_epoch = updates_per_epoch();
    const std::int64_t period = by_steps ? eval_interval_ / std::gcd(eval_interval_, per_epoch) : 1;
    const std::int64_t count = (max_steps_ - step_ - 1) / per_epoch / period;
    const bool is_delayed = real(arguments_.eval_delay) > static_cast<double>(by_steps ? step_ : epoch_);
    if (is_delayed || count < fewest_periods || period > longest_period) return false;
    HookOrder epochs;
    for (std::int64_t index = 0; index < period; ++index) append_rounds(epochs, 1, run_epoch(epoch_++));
    if (epochs.size() == 1) {
      append_rounds(order, count * epochs.front().count, std::move(epochs.front().calls));
    } else {
      append_rounds(order, count, std::move(epochs));
    }
    epoch_ += (count - 1) * period;
    step_ += (count - 1) * period * per_epoch;
    return true;
  }

  HookOrder run_epoch(std::int64_t epoch) {
    HookOrder order;
    append_hooks(order, {"on_epoch_begin"});
    const std::int64_t first_step = step_;
    run_updates(order, whole_update_count_, size_);
    if (short_update_size_ > 0) run_updates(order, 1, short_update_size_);
    if (stranded_batch_count_ > 0 && step_ < max_steps_) {
      append_hooks(order, {"on_step_begin"});
      append_rounds(order, stranded_batch_count_, {{"batch:train"}, {"on_substep_end"}});
    }
    if (step_ == max_steps_ && step_ % eval_interval_ != 0 && evaluates_at(step_))
      append_rounds(order, 1, evaluation_);
    append_hooks(order, {"on_epoch_end"});
    const std::int64_t epoch_length = whole_update_count_ * size_ + short_update_size_;
    const double progress = static_cast<double>(std::min(epoch_length, (step_ - first_step) * size_)) /
                            static_cast<double>(epoch_length);
    if (arguments_.eval_strategy == EvalStrategy::epoch &&
        real(arguments_.eval_delay) <= static_cast<double>(epoch) + progress)
      append_rounds(order, 1, evaluation_);
    append_hooks(order, {"epoch"});
    return order;
  }

  [[nodiscard]] bool evaluates_at(std::int64_t step) const {
    return arguments_.eval_strategy == EvalStrategy::steps &&
           real(arguments_.eval_delay) <= static_cast<double>(step);
  }

  void run_updates(HookOrder& order, std::int64_t count, std::int64_t batch_count) {
    const std::int64_t end = std::min(step_ + count, max_steps_);
    HookOrder update = update_hooks(batch_count);
    const std::int64_t earliest = std::max(step_ + 1, rounded_up(real(arguments_.eval_delay)));
    const std::int64_t first_evaluated = (earliest + eval_interval_ - 1) / eval_interval_ * eval_interval_;
    if (first_evaluated <= end && evaluates_at(first_evaluated)) {
      const auto evaluated = [&](std::int64_t update_count) {
        HookOrder stretch;
        append_rounds(stretch, update_count, update);
        append_rounds(stretch, 1, evaluation_);
        return stretch;
      };
      const std::int64_t later_count = (end - first_evaluated) / eval_interval_;
      append_rounds(order, 1, evaluated(first_evaluated - step_));
      if (later_count > 0) append_rounds(order, later_count, evaluated(eval_interval_));
      step_ = first_evaluated + later_count * eval_interval_;
    }
    append_rounds(order, end - step_, std::move(update));
    step_ = end;
  }

  const TrainingArguments& arguments_;
  std::int64_t size_;
  std::int64_t whole_update_count_ = 0;
  std::int64_t short_update_size_ = 0;
  std::int64_t stranded_batch_count_ = 0;
  std::int64_t max_steps_ = 0;
  std::int64_t eval_interval_ = 1;
  HookOrder evaluation_;
  std::int64_t step_ = 0;
  std::int64_t epoch_ = 0;
};

}  // namespace

Planned<HookOrder> hook_order(const TrainingArguments& arguments, const Scenario& job,
                              const Version& release) {
  const Lengths lengths{length_of(job.data[Phase::train]), length_of(job.data[Phase::val]),
                        job.train_unsized};
  using Kind = Unknown::Kind;
  if (lengths.train_unsized && arguments.max_steps <= 0) {
    return Failure{JobError::invalid_trainer, "max_steps must be given for training data that has no length",
                   "transformers.max_steps"};
  }
  if (!lengths.train)
    return Unknown{Kind::missing_fact, "how many batches the training loader has on each rank", "data.train"};
  if (!lengths.val && evaluates(arguments))
    return Unknown{Kind::missing_fact, "how many batches the evaluation loader has on each rank", "data.val"};
  TrainerLoop loop(arguments, lengths);
  if (loop.updates_per_epoch() == 0 || arguments.max_steps == 0 || real(arguments.num_train_epochs) <= 0)
    return Unknown{Kind::not_modelled,
                   "a run of Hugging Face's Trainer with no optimizer step is not modelled"};
  if (lengths.train_unsized && arguments.eval_strategy == EvalStrategy::epoch &&
      real(arguments.eval_delay) > 0)
    return Unknown{Kind::not_modelled, "an eval_delay in epochs is not modelled for data that has no length"};
  if (release < checked_release && loop.ends_unevenly()) {
    return Unknown{Kind::not_modelled,
                   "releases of transformers before " + checked_release.text() +
                       " may differ when an epoch ends inside an accumulation, or the run between two "
                       "evaluations, and were not checked",
                   "stack.transformers"};
  }
  if (std::optional<HookOrder> order = loop.train()) return std::move(*order);
  return Unknown{Kind::not_modelled, "the run is too long and uneven for its callbacks to be followed"};
}

}  // namespace profsim::hosts::transformers
