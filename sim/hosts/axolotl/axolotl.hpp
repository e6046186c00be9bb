#pragma once

#include <algorithm>

#include "hosts/host.hpp"
#include "hosts/transformers/trainer_loop.hpp"

namespace profsim::hosts::axolotl {

inline constexpr Version checked_release{0, 18, 0};
/// Before it, `profiler_steps` takes a memory snapshot alone.
inline constexpr Version first_with_trace{0, 16, 0};

/// The config's own names and defaults.
struct Spec {
  std::int64_t profiler_steps = 0;
  std::int64_t profiler_steps_start = 0;
  std::string output_dir = "./model-out";
  std::int64_t max_steps = 0;
  Number num_epochs = std::int64_t{1};
  std::int64_t gradient_accumulation_steps = 1;
  bool sample_packing = false;
  std::optional<transformers::EvalStrategy> eval_strategy;
  std::optional<Number> eval_steps;
  std::int64_t evals_per_epoch = 0;

  bool operator==(const Spec&) const = default;
};

inline const Spec& spec_of(const Scenario& job) { return job.host_keys.as<Spec>(); }
inline Spec& spec_of(Scenario& job) { return job.host_keys.as<Spec>(); }

/// The callback starts when this many optimizer steps are done,
inline std::int64_t start_step(const Spec& spec) {
  return std::max<std::int64_t>(spec.profiler_steps_start, 0);
}
/// and stops when this many are, which is one short of what its key says.
inline std::int64_t stop_step(const Spec& spec) {
  return spec.profiler_steps_start + spec.profiler_steps - 1;
}
/// If not, that count has gone by when it starts, and it records until training ends.
inline bool stops_in_time(const Spec& spec) { return stop_step(spec) > start_step(spec); }

/// Where optimizer steps lie among the batches, for a loader of a known length.
struct Epochs {
  std::int64_t batch_count = 1;
  std::int64_t accumulation = 1;

  [[nodiscard]] std::int64_t step_count() const { return (batch_count + accumulation - 1) / accumulation; }
  /// Of the step's first batch.
  [[nodiscard]] Place place_of(std::int64_t step) const {
    return {step / step_count(), step % step_count() * accumulation, step, accumulation};
  }
  /// The step that holds the batch `offset` batches after the first of `step`.
  [[nodiscard]] std::int64_t step_after(std::int64_t step, std::int64_t offset) const {
    const std::int64_t index = place_of(step).batch_index + offset;
    return (place_of(step).epoch + index / batch_count) * step_count() + index % batch_count / accumulation;
  }
};

/// Empty if the loader's length is not known, or is 0.
std::optional<Epochs> epochs_of(const Scenario& job);
/// The optimizer steps of the whole run.
std::int64_t total_steps(const Spec& spec, const Epochs& epochs);
/// Whether Axolotl's own count of those, which rests on more than the loader's length, could change the
/// trace.
bool total_is_in_doubt(const Scenario& job, const Epochs& epochs);
/// With `max_steps` left to the caller.
transformers::TrainingArguments training_arguments(const Spec& spec);
Planned<HookOrder> plan_hooks(const Scenario& job);

Advice advice();
Dialect dialect();
void write(const Scenario& before, const Scenario& after, ConfigEditor& editor);

}  // namespace profsim::hosts::axolotl
