#pragma once

#include <utility>

#include "policy/recorder.hpp"
#include "policy/safe_policy.hpp"

// What the safe policy does in each call. Users of `SafePolicy` need not include this.
namespace profsim {

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::start() {
  if (state_.running) return listener_.misused(Misuse::start_while_running);
  state_.running = true;
  enter();
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::step() {
  if (!state_.running) return listener_.misused(Misuse::step_while_stopped);
  if (state_.phase == Phase::sanity) return;
  ++state_.step[state_.phase];
  state_.window_begun[state_.phase] = state_.action == Action::record;
  enter();
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::stop() {
  if (!state_.running) return listener_.misused(Misuse::stop_while_stopped);
  state_.running = false;
  move(ActionEvent::leave, Ending::cut);
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::abort() {
  if (std::exchange(state_.running, false)) move(ActionEvent::leave, Ending::failed);
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::set_phase(Phase phase) {
  if (phase == state_.phase) return;
  if (state_.running) move(ActionEvent::leave, Ending::cut);
  state_.phase = phase;
  if (state_.running) enter();
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::set_step(Phase phase, std::int64_t step) {
  if (phase == Phase::sanity || step == state_.step[phase]) return;
  const bool live = state_.running && phase == state_.phase;
  if (live) move(ActionEvent::leave, Ending::cut);
  state_.step[phase] = step;
  state_.window_begun[phase] = step > 0 && schedule_.action_at(step - 1) == Action::record;
  if (live) enter();
}

template <class AnyDevice, class Listener>
std::int64_t BasicSafePolicy<AnyDevice, Listener>::quiet_step_count() const {
  if (!state_.running || state_.action == Action::record_and_save) return 0;
  if (state_.phase == Phase::sanity) return Schedule::forever;
  const std::int64_t next = state_.step[state_.phase] + 1;
  return action_at(next) == state_.action ? schedule_.steady_step_count(next) : 0;
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::skip_steps(std::int64_t count) {
  if (state_.phase == Phase::sanity) return;
  state_.step[state_.phase] += count;
  state_.window_begun[state_.phase] = state_.action == Action::record;
  extend_window(count);
}

template <class AnyDevice, class Listener>
Action BasicSafePolicy<AnyDevice, Listener>::action_at(std::int64_t step) const {
  return state_.phase == Phase::sanity ? Action::none : schedule_.action_at(step);
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::enter() {
  move(event_for(action_at(state_.step[state_.phase])), Ending::step_done);
  extend_window(1);
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::move(ActionEvent input, Ending ending) {
  const Action source = state_.action;
  const auto& row = tables_.safe.row(source, input);
  if (!row) return listener_.found_no_row(source, input);
  state_.action = row->target;
  if (row->commands.count == 0) return listener_.moved(source, input, false);
  listener_.moved(source, input, true);
  run_commands(row->commands, source, ending);
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::run_commands(const Commands& commands, Action source,
                                                        Ending ending) {
  for (const Command command : commands) {
    if (command == Command::save) {
      close_window(source, ending);
    } else if (command != Command::warn) {
      call_device(command);
    }
  }
  if (state_.action == Action::none) state_.device_failed = false;
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::call_device(Command command) {
  if (command == Command::prepare) state_.device_failed = false;
  if (state_.device_failed) return;
  const RecorderEvent call = recorder_event_for(command);
  const CallOutcome outcome = call_recorder(tables_.recorder, state_.recorder, call, device_);
  if (outcome == CallOutcome::out_of_order) listener_.called_out_of_order(state_.recorder, call);
  state_.device_failed = outcome != CallOutcome::done;
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::close_window(Action last_action, Ending ending) {
  Window window = std::exchange(state_.window, {});
  const std::int64_t last_step = window.first_step + window.step_count - 1;
  const std::optional<std::int64_t> last_busy = state_.device_failed ? last_step : device_.last_busy_step();
  if (!last_busy) return;
  if (ending != Ending::step_done) {
    const bool last_step_ran = *last_busy == last_step;
    const bool reached_save = last_step_ran && last_action == Action::record_and_save;
    window.partial |= ending == Ending::failed || (!reached_save && schedule_.ever_saves());
    window.step_count = *last_busy - window.first_step + 1;
    state_.window_begun[window.phase] |= last_step_ran;
  }
  if (state_.device_failed) return listener_.lost(window, Loss::device_failed);
  if (!listener_.deliver(window)) listener_.lost(window, Loss::write_failed);
}

template <class AnyDevice, class Listener>
void BasicSafePolicy<AnyDevice, Listener>::extend_window(std::int64_t step_count) {
  if (!records(state_.action)) return;
  const Phase phase = state_.phase;
  const std::int64_t step = state_.step[phase];
  if (state_.window.step_count == 0) {
    state_.window = {phase, schedule_.cycle_at(step), step, 0, state_.window_begun[phase]};
  }
  state_.window.step_count += step_count;
  if (state_.recorder == RecorderState::recording) device_.enter_step(phase, step, step_count);
}

}  // namespace profsim
