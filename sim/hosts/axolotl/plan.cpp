// What Axolotl tells Hugging Face's Trainer to do.
#include <cmath>

#include "hosts/axolotl/axolotl.hpp"

namespace profsim::hosts::axolotl {
namespace {

using transformers::EvalStrategy;

std::int64_t whole(double steps) {
  return static_cast<std::int64_t>(std::clamp(steps, 0.0, static_cast<double>(limits::number)));
}

/// The least that Axolotl may count. It counts from the samples, of which the last batch may lack some; or
/// with packing from a trial of its own, for which a tenth and a step an epoch are allowed.
std::int64_t fewest_steps(const Spec& spec, const Epochs& epochs) {
  constexpr double packing_margin = 0.9;
  const double per_epoch =
      static_cast<double>(epochs.batch_count - 1) / static_cast<double>(epochs.accumulation);
  const double epoch_count = as_double(spec.num_epochs);
  return spec.sample_packing ? whole((per_epoch * packing_margin - 1) * epoch_count)
                             : whole(per_epoch * epoch_count) + 1;
}

std::optional<Unknown> first_unknown(const Scenario& job, const Epochs& epochs) {
  using Kind = Unknown::Kind;
  const Spec& spec = spec_of(job);
  if (spec.sample_packing && total_is_in_doubt(job, epochs)) {
    return Unknown{Kind::missing_fact,
                   "how many steps Axolotl plans for the packed samples, which it logs as 'Maximum number of "
                   "steps set at'",
                   "axolotl.max_steps"};
  }
  if (job.resume_step > 0 && job.resume_step >= total_steps(spec, epochs))
    return Unknown{Kind::not_modelled, "a resume with no step left is not modelled", "resume_step"};
  const bool runs_out = spec.max_steps > epochs.batch_count / epochs.accumulation;
  if (job.train_unsized && runs_out &&
      (epochs.batch_count % epochs.accumulation != 0 || job.resume_step > 0)) {
    return Unknown{Kind::not_modelled,
                   "a stream that runs out inside an optimizer step, or in a resumed run, is not modelled",
                   "data.train"};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Epochs> epochs_of(const Scenario& job) {
  const std::vector<std::int64_t>& counts = job.data[Phase::train].batch_counts;
  if (counts.size() != 1 || counts.front() == 0) return std::nullopt;
  return Epochs{counts.front(), spec_of(job).gradient_accumulation_steps};
}

std::int64_t total_steps(const Spec& spec, const Epochs& epochs) {
  if (spec.max_steps > 0) return spec.max_steps;
  const double epoch_count = as_double(spec.num_epochs);
  const std::int64_t whole_steps = std::max<std::int64_t>(epochs.batch_count / epochs.accumulation, 1);
  if (spec.sample_packing) return whole(static_cast<double>(whole_steps) * epoch_count);
  // Unlike the Trainer, it rounds up once and not for each epoch, so the last epoch may be cut short.
  return whole(std::ceil(static_cast<double>(epochs.batch_count) * epoch_count /
                         static_cast<double>(epochs.accumulation)));
}

bool total_is_in_doubt(const Scenario& job, const Epochs& epochs) {
  const Spec& spec = spec_of(job);
  const std::int64_t fewest = fewest_steps(spec, epochs);
  if (spec.max_steps > 0 || (!spec.sample_packing && fewest >= total_steps(spec, epochs))) return false;
  const double share = std::min(as_double(training_arguments(spec).eval_steps), 1.0);
  return !stops_in_time(spec) || stop_step(spec) > whole(std::ceil(static_cast<double>(fewest) * share));
}

transformers::TrainingArguments training_arguments(const Spec& spec) {
  std::optional<Number> interval = spec.eval_steps;
  const double eval_count = static_cast<double>(spec.evals_per_epoch) * as_double(spec.num_epochs);
  if (eval_count > 1) interval = 1 / eval_count;
  transformers::TrainingArguments arguments{.num_train_epochs = spec.num_epochs,
                                            .gradient_accumulation_steps = spec.gradient_accumulation_steps,
                                            .eval_strategy = spec.eval_strategy.value_or(EvalStrategy::no),
                                            .eval_on_start = spec.eval_strategy.has_value()};
  if (interval && as_double(*interval) > 0) {
    arguments.eval_strategy = EvalStrategy::steps;
    arguments.eval_steps = *interval;
    arguments.eval_on_start = true;
  }
  return arguments;
}

Planned<HookOrder> plan_hooks(const Scenario& job) {
  const Spec& spec = spec_of(job);
  if (job.train_unsized && spec.max_steps <= 0)
    return Failure{JobError::invalid_trainer, "max_steps must be given for streamed data",
                   "axolotl.max_steps"};
  if (spec.eval_strategy == EvalStrategy::steps && !spec.eval_steps &&
      static_cast<double>(spec.evals_per_epoch) * as_double(spec.num_epochs) <= 1) {
    return Unknown{Unknown::Kind::missing_fact, "the steps between evaluations, which follow logging_steps",
                   "axolotl.eval_steps"};
  }
  transformers::TrainingArguments arguments = training_arguments(spec);
  arguments.max_steps = spec.max_steps;
  if (const std::optional<Epochs> epochs = epochs_of(job)) {
    if (std::optional<Unknown> unknown = first_unknown(job, *epochs)) return std::move(*unknown);
    arguments.max_steps = total_steps(spec, *epochs);
  }
  // Each release pins transformers, and 0.16.0 pins this one.
  constexpr Version older_transformers{5, 4, 0};
  return transformers::hook_order(
      arguments, job, job.stack.host >= checked_release ? transformers::checked_release : older_transformers);
}

}  // namespace profsim::hosts::axolotl
