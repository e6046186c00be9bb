#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "profsim/schedule.hpp"
#include "scenario/batch.hpp"
#include "scenario/choices.hpp"
#include "scenario/host_specs.hpp"
#include "scenario/script.hpp"
#include "schedule/per_phase.hpp"
#include "stack/stack.hpp"

// One job, as docs/scenarios.md describes it. Values that the real stack would refuse are allowed here.
namespace profsim {

struct ScheduleSpec {
  enum class Kind : std::uint8_t { not_passed, none, numbers, actions, not_callable };

  Kind kind = Kind::not_passed;
  std::int64_t wait = 0;
  std::int64_t warmup = 0;
  std::int64_t active = 0;
  // Optional, because passing one at all fails on a release that lacks it.
  std::optional<std::int64_t> repeat;
  std::optional<std::int64_t> skip_first;
  std::optional<std::int64_t> skip_first_wait;
  std::vector<Action> actions;
  /// How many steps each action lasts, the last one for ever. Without these the actions cycle.
  std::vector<std::int64_t> action_counts;
  NotCallable form = NotCallable::name;  ///< beside it, the numbers are those that the user meant

  bool operator==(const ScheduleSpec&) const = default;
};

struct ExtraArgument {
  std::string name;
  std::optional<bool> flag;            ///< its value, if that was given and is true or false
  std::optional<std::int64_t> number;  ///< or if it is a whole number

  bool operator==(const ExtraArgument&) const = default;
};

struct ProfilerSpec {
  PolicyKind policy = PolicyKind::upstream;
  ProfilerKind kind = ProfilerKind::pytorch;
  ScheduleSpec schedule;
  Handler handler = Handler::not_passed;
  std::optional<bool> acc_events;
  bool record_module_names = true;
  std::vector<ExtraArgument> extra_arguments;
  bool enabled = true;
  // Lightning's names for where its traces go.
  std::optional<std::string> dirpath;
  std::optional<std::string> filename;
  /// What a handler of the user's own does. `handler` then holds the nearest of the usual ones.
  std::optional<Script> handler_calls;
  // A reader found these arguments, and could not work them out.
  bool schedule_unread = false;
  bool handler_unread = false;

  void set_handler(Handler usual) {
    handler = usual;
    handler_calls.reset();
  }

  bool operator==(const ProfilerSpec&) const = default;
};

struct NamedProfiler {
  std::string name;
  ProfilerSpec spec;

  bool operator==(const NamedProfiler&) const = default;
};

struct LoopSpec {
  std::optional<std::int64_t> steps;
  StepCall step_call = StepCall::after;
  std::int64_t step_every = 1;
  std::int64_t resume_step = 0;
  std::vector<Call> then;

  bool operator==(const LoopSpec&) const = default;
};

/// A count of batches, or as a double a share of them.
using BatchLimit = std::variant<std::int64_t, double>;

struct TrainerSpec {
  std::optional<std::int64_t> max_epochs;
  std::int64_t max_steps = -1;
  std::int64_t num_sanity_val_steps = 2;
  PerPhase<std::optional<BatchLimit>> limit_batches;
  std::optional<BatchLimit> val_check_interval;
  std::optional<std::int64_t> check_val_every_n_epoch = 1;
  std::int64_t accumulate_grad_batches = 1;
  std::int64_t fast_dev_run = 0;

  bool operator==(const TrainerSpec&) const = default;
};

struct Loaders {
  enum class Kind : std::uint8_t { not_given, unknown, known };

  Kind kind = Kind::not_given;
  std::vector<std::int64_t> batch_counts;

  static Loaders of(std::int64_t batch_count) { return {Kind::known, {batch_count}}; }
  bool operator==(const Loaders&) const = default;
};

struct Faults {
  PerChoice<Fault, std::optional<BatchId>> at;
  std::optional<BatchId> stop_at;

  bool operator==(const Faults&) const = default;
};

struct Scenario {
  std::string name;
  std::string description;
  std::string source;
  Stack stack = Stack::newest();
  Host host = Host::loop;
  ProfilerSpec profiler;
  LoopSpec loop;
  Script script;
  std::vector<NamedProfiler> profilers;  ///< a script's objects after the first
  /// In a view of one of a script's objects: `profiler` holds its arguments, and calls on others are left
  /// out.
  std::optional<std::size_t> followed_object;
  TrainerSpec trainer;
  PerPhase<Loaders> data;
  bool train_unsized = false;
  std::vector<TrainerCall> calls{TrainerCall::fit};
  std::optional<std::int64_t> resume_epoch;
  bool compiled = false;
  std::vector<Callback> callbacks;
  Faults faults;

  TorchtitanSpec torchtitan;
  TorchtuneSpec torchtune;
  MegatronSpec megatron;
  AccelerateSpec accelerate;
  std::int64_t resume_step = 0;  ///< the optimizer steps that the checkpoint had done
  std::optional<std::int64_t> ranks;
  // In optimizer steps; 0 is never.
  std::int64_t checkpoint_every = 0;
  std::int64_t validate_every = 0;
  std::vector<Gap> gaps;
  std::optional<Refusal> refusal;

  bool operator==(const Scenario&) const = default;
};

inline const ProfilerSpec& profiler_object(const Scenario& scenario, std::size_t index) {
  return index == 0 ? scenario.profiler : scenario.profilers.at(index - 1).spec;
}

/// The phases that have loaders and limits of their own. Sanity batches come from the validation loaders.
inline constexpr std::array data_phases{Phase::train, Phase::val, Phase::test, Phase::predict};

}  // namespace profsim
