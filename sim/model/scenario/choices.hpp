#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The enumerations that scenarios and results spell out. Each has a `spellings` overload, in the same order.
namespace profsim {

template <class... Word>
constexpr auto words(Word... word) {
  return std::array<std::string_view, sizeof...(Word)>{word...};
}

enum class PolicyKind : std::uint8_t { upstream, safe };
constexpr auto spellings(PolicyKind /*tag*/) { return words("upstream", "safe"); }

enum class Handler : std::uint8_t { not_passed, tensorboard, fixed_path, uncalled, none };
constexpr auto spellings(Handler /*tag*/) {
  return words("default", "tensorboard", "fixed_path", "uncalled", "none");
}

enum class ProfilerKind : std::uint8_t { pytorch, advanced, simple };
constexpr auto spellings(ProfilerKind /*tag*/) { return words("pytorch", "advanced", "simple"); }

enum class NotCallable : std::uint8_t { name, function, wrapper, map };
constexpr auto spellings(NotCallable /*tag*/) { return words("name", "function", "wrapper", "map"); }

enum class StepCall : std::uint8_t { after, before, never };
constexpr auto spellings(StepCall /*tag*/) { return words("after", "before", "never"); }

/// `fail_*` makes the next such call fail, once.
enum class Fault : std::uint8_t { raise, fail_handler, fail_prepare, fail_start, fail_stop, device_gives_up };
constexpr auto spellings(Fault /*tag*/) {
  return words("raise", "fail_handler", "fail_prepare", "fail_start", "fail_stop", "device_gives_up");
}

/// One entry of a script: a call on the profile, then a phase in Phase's order, then a fault in Fault's.
enum class Call : std::uint8_t {
  start,
  batch,
  step,
  stop,
  key_averages,
  export_chrome_trace,
  phase_train,
  phase_sanity,
  phase_val,
  phase_test,
  phase_predict,
  raise,
  fail_handler,
  fail_prepare,
  fail_start,
  fail_stop,
  device_gives_up
};
constexpr auto spellings(Call /*tag*/) {
  return words("start", "batch", "step", "stop", "key_averages", "export_chrome_trace", "phase_train",
               "phase_sanity", "phase_val", "phase_test", "phase_predict", "raise", "fail_handler",
               "fail_prepare", "fail_start", "fail_stop", "device_gives_up");
}

enum class JobError : std::uint8_t {
  invalid_schedule,
  invalid_trainer,
  unsupported_argument,
  no_profile,
  profile_not_finished,
  trace_already_saved,
  injected_failure,
  schedule_not_callable,
  range_in_compiled_module,
  live_profiler_copied,
  invalid_state,
  program_raises
};
constexpr auto spellings(JobError /*tag*/) {
  return words("invalid-schedule", "invalid-trainer", "unsupported-argument", "no-profile",
               "profile-not-finished", "trace-already-saved", "injected-failure", "schedule-not-callable",
               "range-in-compiled-module", "live-profiler-copied", "invalid-state", "program-raises");
}

/// In alphabetical order, as results list them.
enum class StackWarning : std::uint8_t {
  default_schedule_overridden,
  no_warmup,
  record_then_none,
  record_then_warmup,
  warmup_then_none
};
constexpr auto spellings(StackWarning /*tag*/) {
  return words("default-schedule-overridden", "no-warmup", "record-then-none", "record-then-warmup",
               "warmup-then-none");
}

template <class Choice>
inline constexpr auto spellings_of = spellings(Choice{});

template <class Choice>
inline constexpr std::size_t count_of = spellings_of<Choice>.size();

template <class Choice>
requires requires { spellings(Choice{}); }
constexpr std::string_view name(Choice choice) {
  return spellings_of<Choice>.at(static_cast<std::size_t>(choice));
}

/// Every value, in order.
template <class Choice>
inline constexpr auto all_of = [] {
  std::array<Choice, count_of<Choice>> values{};
  for (std::size_t index = 0; index < values.size(); ++index) values[index] = static_cast<Choice>(index);
  return values;
}();

/// The phase or the fault that a call stands for, counted from the first call of its kind.
template <class Choice>
constexpr Choice counted_from(Call first, Call call) {
  return static_cast<Choice>(static_cast<int>(call) - static_cast<int>(first));
}

/// One value for each choice.
template <class Choice, class Value>
struct PerChoice {
  std::array<Value, count_of<Choice>> values{};

  constexpr Value& operator[](Choice choice) { return values[static_cast<std::size_t>(choice)]; }
  constexpr const Value& operator[](Choice choice) const { return values[static_cast<std::size_t>(choice)]; }
  bool operator==(const PerChoice&) const = default;
};

}  // namespace profsim
