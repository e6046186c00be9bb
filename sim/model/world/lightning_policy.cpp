#include "world/lightning_policy.hpp"

#include "scenario/profiler_setup.hpp"

namespace profsim {

void LightningPolicy::begin_call() {
  const ProfilerSpec& spec = stage_.scenario.profiler;
  state.records_everything = spec.schedule.kind == ScheduleSpec::Kind::none;
  handler_ = effective_handler(stage_.scenario);
  // Lightning installs its own handler only at the first step.
  profile_.create(take_next_action(), spec.handler == Handler::not_passed ? Handler::none : handler_,
                  !state.records_everything);
  profile_.start();
}

void LightningPolicy::end_call() {
  if (profile_.stop() && profile_.summarise() && !state.wrapper_dropped) state.wrapper = {};
}

void LightningPolicy::begin_batch(Phase phase) {
  const bool could_go_stale = profile_.state.recorder == RecorderState::recording;
  told_batch_range_ = phase == Phase::train && (could_go_stale || stage_.tells_every_step);
  if (told_batch_range_) stage_.tell<&Observer::range_opened>(RangeKind::batch);
  const Scenario& scenario = stage_.scenario;
  if (scenario.compiled && scenario.profiler.record_module_names && !stage_.behaviour.module_ranges_compile) {
    stage_.raise({JobError::range_in_compiled_module,
                  "Lightning's hooks open a record_function around each module, which this release's "
                  "torch.compile cannot trace: TypeError, __enter__() is missing 'self'",
                  "model.compiled"});
  }
}

void LightningPolicy::end_step_function(Phase phase, std::int64_t phase_length) {
  const ScheduleSpec::Kind kind = stage_.scenario.profiler.schedule.kind;
  if (kind != ScheduleSpec::Kind::none && !state.wrapper_dropped) {
    state.wrapper.phase = phase == Phase::sanity ? Phase::val : phase;
    state.wrapper.stride = phase == Phase::sanity && !stage_.wrapper.sanity_steps_count ? 0 : 1;
    if (kind == ScheduleSpec::Kind::not_passed && is_too_short(phase_length)) {
      stage_.tell<&Observer::warned>(StackWarning::default_schedule_overridden);
      state.wrapper_dropped = state.records_everything = true;
    } else {
      profile_.state.step = state.wrapper.step[*state.wrapper.phase];
    }
  }
  profile_.state.handler = handler_;
  profile_.step(take_next_action());
}

void LightningPolicy::end_batch(Phase /*phase*/) {
  if (told_batch_range_) stage_.tell<&Observer::range_closed>(RangeKind::batch);
}

std::int64_t LightningPolicy::quiet_step_count() const {
  if (!profile_.is_quiet(next_action())) return 0;
  if (!wrapper_counts()) return Schedule::forever;
  if (state.wrapper.stride == 0) return 0;
  return stage_.schedule.steady_step_count(state.wrapper.step[*state.wrapper.phase] + 1);
}

void LightningPolicy::skip_steps(std::int64_t count) {
  if (wrapper_counts()) state.wrapper.step[*state.wrapper.phase] += count;
  // Lightning sets the profile's step from the wrapper's count, which stands still once the phase has
  // finished.
  if (wrapper_counts() || state.records_everything || state.wrapper_dropped) profile_.skip_steps(count);
}

bool LightningPolicy::is_too_short(std::int64_t phase_length) const {
  constexpr std::int64_t default_cycle_length = 5;
  return stage_.wrapper.assumed_phase_length.value_or(phase_length) < default_cycle_length;
}

bool LightningPolicy::wrapper_counts() const {
  return !state.records_everything && state.wrapper.phase && !state.wrapper.finished[*state.wrapper.phase];
}

Action LightningPolicy::next_action() const {
  if (state.records_everything) return Action::record;
  if (!state.wrapper.phase && !stage_.wrapper.first_batch_is_unprofiled) return stage_.schedule.action_at(0);
  if (!wrapper_counts()) return Action::none;
  const Action action =
      stage_.schedule.action_at(state.wrapper.step[*state.wrapper.phase] + state.wrapper.stride);
  const bool interrupts = state.wrapper.previous == Action::record && action == Action::warmup;
  return interrupts && stage_.wrapper.warmup_extends_record ? Action::record : action;
}

Action LightningPolicy::take_next_action() {
  const Action action = next_action();
  if (wrapper_counts()) {
    Wrapper& wrapper = state.wrapper;
    wrapper.step[*wrapper.phase] += wrapper.stride;
    wrapper.finished[*wrapper.phase] = action == Action::record_and_save;
    wrapper.previous = action;
  }
  return action;
}

}  // namespace profsim
