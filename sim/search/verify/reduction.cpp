#include "search/verify/reduction.hpp"

#include <algorithm>
#include <bit>

#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

/// Calls `visit(step)` for each step number that the open window of the safe policy's phase refers to.
template <class Visit>
void visit_window_steps(SearchState& state, Phase phase, Visit visit) {
  Window& window = state.world.safe.window;
  FakeDevice::State& device = state.world.device;
  Holding& held = state.checker_state.held;
  if (window.step_count > 0 && window.phase == phase) {
    std::int64_t last_step = window.first_step + window.step_count - 1;
    visit(window.first_step);
    visit(last_step);
    window.step_count = last_step - window.first_step + 1;
  }
  if (device.recording && state.world.safe.phase == phase) {
    visit(device.step);
    if (device.last_busy_step) visit(*device.last_busy_step);
  }
  if (held.owed && held.phase == phase) {
    visit(held.first_step);
    visit(held.last_step);
  }
}

/// Those steps are only compared with each other and with their neighbours, so a gap of two or more between
/// them can be two. One call adds at most one step to a gap.
void narrow_window(SearchState& state, Phase phase) {
  const std::int64_t now = state.checker_state.step[phase];
  std::uint64_t distances = 1;
  visit_window_steps(state, phase, [&](std::int64_t step) {
    distances |= std::uint64_t{1} << std::clamp<std::int64_t>(now - step, 0, 62);
  });
  const int gap = std::countr_zero(~distances & ~distances >> 1);
  if (distances >> gap == 0) return;
  visit_window_steps(state, phase, [&](std::int64_t& step) { step += now - step > gap ? 1 : 0; });
}

}  // namespace

ScheduleSpec ActionPairs::schedule() const {
  ScheduleSpec spec{ScheduleSpec::Kind::actions};
  for (int pair = 0; pair < action_count_ * action_count_; ++pair) {
    spec.actions.push_back(static_cast<Action>(pair / action_count_));
    spec.actions.push_back(static_cast<Action>(pair % action_count_));
  }
  return spec;
}

Reduction::Reduction(const Scenario& scenario, std::optional<ActionPairs> pairs, bool keeps_few)
    : oracle_(scenario), pairs_(pairs), safe_(uses_drop_in(scenario)) {
  if (keeps_few) kept_.emplace(oracle_);
  if (keeps_few || !oracle_.is_numbered()) return;
  const ScheduleOptions& numbers = oracle_.numbers();
  const std::int64_t period = numbers.wait + numbers.warmup + numbers.active;
  if (numbers.repeat == 0) {
    period_ = period;
    last_step_ = numbers.skip_first + period - 1;
  } else {
    last_step_ = numbers.skip_first + numbers.repeat * period - (numbers.skip_first_wait ? numbers.wait : 0);
  }
}

void Reduction::reduce(SearchState& state, Phase returning) const {
  // A batch's number matters only to `faults.*_at`, and a search arms its faults by calls.
  state.world.batch_counts = {};
  FakeDevice::State& device = state.world.device;
  if (!device.recording) {
    device.step = 0;
    device.last_busy_step.reset();
  }
  const Phase phase = safe_ ? state.checker_state.phase : Phase::train;
  if (kept_) index_counters(state, returning);
  if (phase == Phase::sanity) return;
  if (!kept_) wrap_counter(state, phase);
  if (safe_ && state.world.safe.window.step_count > 2) narrow_window(state, phase);
}

/// An open window's cycle is kept as its distance from its counter's.
void Reduction::index_counters(SearchState& state, Phase returning) const {
  Window& window = state.world.safe.window;
  if (window.step_count > 0) {
    window.cycle =
        oracle_.is_numbered() ? window.cycle - oracle_.at(state.checker_state.step[window.phase]).cycle : 0;
  }
  FakeDevice::State& device = state.world.device;
  if (safe_ && device.recording && window.step_count == 0) {
    // A faulty policy records with no window, so the device has been told no step. Its one gap is kept short.
    constexpr std::int64_t longest_gap = 20;
    device.step = std::max(device.step, state.checker_state.step[state.world.safe.phase] - longest_gap);
    if (device.last_busy_step) device.last_busy_step = device.step;
  }
  for (const Phase phase : data_phases)
    move_counter(state, phase, kept_->index_for(state.checker_state.step[phase], phase == returning));
}

void Reduction::expand(SearchState& state) const {
  if (!kept_) return;
  for (const Phase phase : data_phases) move_counter(state, phase, (*kept_)[state.checker_state.step[phase]]);
  Window& window = state.world.safe.window;
  if (window.step_count > 0) window.cycle += oracle_.at(state.checker_state.step[window.phase]).cycle;
}

std::optional<Phase> Reduction::counter(const SearchState& state) const {
  if (!safe_) return Phase::train;
  const bool counts = state.checker_state.running && state.checker_state.phase != Phase::sanity;
  return counts ? std::optional(state.checker_state.phase) : std::nullopt;
}

void Reduction::move_counter(SearchState& state, Phase phase, std::int64_t step) const {
  const std::int64_t shift = step - state.checker_state.step[phase];
  if (shift == 0) return;
  state.checker_state.step[phase] = step;
  (safe_ ? state.world.safe.step[phase] : state.world.torch.step) += shift;
  if (safe_) visit_window_steps(state, phase, [shift](std::int64_t& other) { other += shift; });
}

void Reduction::wrap_counter(SearchState& state, Phase phase) const {
  Window& window = state.world.safe.window;
  if (pairs_) {
    window.cycle = 0;
    if (state.checker_state.step[phase] % 2 == 1)
      move_counter(state, phase, pairs_->step_for(action_of(state, phase)));
    return;
  }
  if (state.checker_state.step[phase] <= last_step_) return;
  move_counter(state, phase, period_ == 0 ? last_step_ : state.checker_state.step[phase] - period_);
  if (period_ != 0 && window.step_count > 0) --window.cycle;
}

}  // namespace profsim
