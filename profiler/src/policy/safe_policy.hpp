#pragma once

#include "machine/tables.hpp"
#include "policy/device.hpp"
#include "policy/listener.hpp"
#include "schedule/per_phase.hpp"

namespace profsim {

struct SafePolicyState {
  PerPhase<std::int64_t> step;
  PerPhase<bool> window_begun;  // an earlier step, or an earlier part of this one, was in the same window
  Window window;                // the open one, while the action records
  Phase phase = Phase::train;
  Action action = Action::none;
  RecorderState recorder = RecorderState::idle;
  bool running = false;
  bool device_failed = false;  // since the last prepare

  bool operator==(const SafePolicyState&) const = default;
};

/// Decides which schedule each call advances, and turns the machine's commands into windows. Any order of
/// calls is allowed. A trainer calls `set_phase` before each batch and `step` after the whole of it.
/// The simulator names its own Device and PolicyListener, so that their calls are inlined.
template <class AnyDevice, class Listener>
class BasicSafePolicy {
 public:
  using State = SafePolicyState;

  /// Keeps all four references.
  BasicSafePolicy(const Schedule& schedule, AnyDevice& device, Listener& listener,
                  const Tables& machine = tables())
      : schedule_(schedule), device_(device), listener_(listener), tables_(machine) {}

  void start();
  [[gnu::flatten]] void step();
  void stop();
  /// Stops because the current step failed, so that its window is partial. Does nothing when stopped.
  void abort();
  void set_phase(Phase phase);
  /// Goes on from a checkpoint's count.
  void set_step(Phase phase, std::int64_t step);

  /// How many calls of `step` from here on would change nothing but the count.
  [[nodiscard]] std::int64_t quiet_step_count() const;
  /// The same as `count` calls of `step`, for a count up to `quiet_step_count()`.
  void skip_steps(std::int64_t count);

  [[nodiscard]] const State& state() const { return state_; }
  void restore(const State& state) { state_ = state; }

 private:
  enum class Ending : std::uint8_t { step_done, cut, failed };

  [[nodiscard]] Action action_at(std::int64_t step) const;
  void enter();
  void move(ActionEvent input, Ending ending);
  [[gnu::noinline, gnu::flatten]] void run_commands(const Commands& commands, Action source, Ending ending);
  void call_device(Command command);
  void close_window(Action last_action, Ending ending);
  void extend_window(std::int64_t step_count);

  const Schedule& schedule_;
  AnyDevice& device_;
  Listener& listener_;
  const Tables& tables_;
  State state_;
};

using SafePolicy = BasicSafePolicy<Device, PolicyListener>;
extern template class BasicSafePolicy<Device, PolicyListener>;

}  // namespace profsim
