// All that decides what a world does next, listed so that whole periods can be skipped.
#include "scenario/profiler_setup.hpp"
#include "world/world.hpp"

namespace profsim {
namespace {

void list_profile(TorchProfile& profile, StateList& list) {
  TorchProfile::State& state = profile.state;
  list.flags(state.action, state.scheduled, state.recorder, state.handler, state.labels_steps,
             state.prepared_once, state.has_results, state.results_saved, profile.recorder_is_foreign);
  list.count(state.step);
}

void list_device(FakeDevice::State& device, StateList& list) {
  std::int64_t armed_bits = 0;
  for (const bool armed : device.armed.values) armed_bits = 2 * armed_bits + (armed ? 1 : 0);
  list.same(armed_bits);
  list.flags(device.recording, device.last_busy_step.has_value(), device.last_busy_step == device.step);
  list.count(device.step);
  if (device.last_busy_step) list.count(*device.last_busy_step);
}

}  // namespace

ScheduleCycle cycle_of(const Scenario& job) {
  const std::optional<ScheduleOptions> numbers = schedule_options(job);
  const ScheduleSpec& spec = job.profiler.schedule;
  if (!numbers) return {spec.action_counts.empty() ? std::ssize(spec.actions) : 0};
  ScheduleCycle cycle{numbers->wait + numbers->warmup + numbers->active, numbers->skip_first};
  if (cycle.length > 0 && numbers->repeat > 0 && numbers->repeat < 8 * World::most_batches / cycle.length) {
    cycle.end_step =
        numbers->skip_first - (numbers->skip_first_wait ? numbers->wait : 0) + numbers->repeat * cycle.length;
  }
  return cycle;
}

void World::list_state(StateList& list) {
  list.flags(phase_, policy_ == &timing_only_, recording_profile_ == nullptr,
             recording_profile_ == &first_.profile, used_profile_ == &first_.profile);
  list.same(stage_.named_file_count);
  list_device(stage_.device.state, list);

  const Faults& faults = stage_.scenario.faults;
  const auto list_fault = [&](const std::optional<BatchId>& batch) {
    if (batch) list.until(batch_counts_[batch->phase], batch->index);
  };
  list_fault(faults.stop_at);
  std::ranges::for_each(faults.at.values, list_fault);
  // Observers turn a batch into its optimizer step.
  list.same(batches_per_update_);
  list.every(batch_counts_[Phase::train] - update_origin_, batches_per_update_);
  list.count(update_origin_);
  for (std::int64_t& count : batch_counts_.values)
    now_ns_ += static_cast<std::uint64_t>(list.count(count) * list.skipped_count()) * batch_duration_ns;

  first_policy_->list_state(list, stage_.schedule, cycle_of(stage_.scenario));
  list_profile(first_.profile, list);
  for (const std::unique_ptr<OtherProfile>& other : other_profiles_) {
    list.flags(other != nullptr);
    if (!other) continue;
    TorchProfile& profile = other->policies.profile;
    list.flags(used_profile_ == &profile, recording_profile_ == &profile);
    other->policy->list_state(list, other->schedule, cycle_of(other->job));
    list_profile(profile, list);
  }
}

void TorchPolicy::list_state(StateList& list, const Schedule& schedule, const ScheduleCycle& cycle) {
  list.step_of(schedule, cycle, profile_.state.step);
}

void LightningPolicy::list_state(StateList& list, const Schedule& schedule, const ScheduleCycle& cycle) {
  Wrapper& wrapper = state.wrapper;
  list.flags(state.wrapper_dropped, state.records_everything, wrapper.phase.has_value(),
             wrapper.phase.value_or(Phase::train), wrapper.previous, wrapper.stride, handler_,
             told_batch_range_);
  for (const Phase phase : all_phases) {
    list.flags(wrapper.finished[phase]);
    list.step_of(schedule, cycle, wrapper.step[phase]);
    list.count(wrapper.step[phase]);
  }
}

void SafeAdapter::list_state(StateList& list, const Schedule& schedule, const ScheduleCycle& cycle) {
  const auto list_window = [&list](Window& window) {
    list.flags(window.phase, window.partial, window.step_count > 0);
    list.count(window.first_step);
    list.count(window.step_count);
    list.count(window.cycle);
  };
  SafePolicyState state = policy.state();
  list.flags(state.phase, state.action, state.recorder, state.running, state.device_failed, is_saved_,
             exports_, last_window_.has_value());
  for (const Phase phase : data_phases) {
    list.flags(state.window_begun[phase]);
    list.step_of(schedule, cycle, state.step[phase]);
    list.count(state.step[phase]);
  }
  list_window(state.window);
  if (last_window_) list_window(*last_window_);
  policy.restore(state);
}

}  // namespace profsim
