#include <algorithm>

#include "findings/edits.hpp"
#include "findings/remedies.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

/// The schedule, with Lightning's default spelled out so that it can be changed.
ScheduleSpec& spelled_out(Scenario& scenario) {
  ScheduleSpec& spec = scenario.profiler.schedule;
  if (spec.kind == ScheduleSpec::Kind::not_passed) edit::capture_once(scenario, {});
  return spec;
}

template <int Steps>
void delay_window(Scenario& scenario, const Result& /*result*/) {
  ScheduleSpec& spec = spelled_out(scenario);
  spec.wait += Steps > 0 ? Steps : spec.active;
  if (scenario.host == Host::megatron) spec.warmup = 1;
}

void advance_window(Scenario& scenario, const Result& /*result*/) {
  ScheduleSpec& spec = spelled_out(scenario);
  spec.wait = std::max<std::int64_t>(0, spec.wait - spec.active);
}

/// Keeps the host's own spelling of the schedule, and opens the window within the steps that are left.
void fit_window(Scenario& scenario, const Result& result) {
  ScheduleSpec& spec = scenario.profiler.schedule;
  const std::int64_t steps = result.call_counts[Call::step] - (scenario.host == Host::megatron ? 1 : 0);
  if (steps < 2) return;
  spec.warmup = std::clamp<std::int64_t>(spec.warmup, 1, steps - 1);
  spec.active = std::clamp<std::int64_t>(spec.active, 1, steps - spec.warmup);
  spec.wait = first_schedule_step(scenario) + steps - spec.warmup - spec.active;
  spec.skip_first.reset();
}

void count_from_resume(Scenario& scenario, const Result& /*result*/) {
  ScheduleSpec& spec = scenario.profiler.schedule;
  if (scenario.host == Host::megatron && spec.wait >= scenario.resume_step) spec.wait -= scenario.resume_step;
}

/// Megatron-LM's early stop() is harmless while the schedule still waits, or if it never comes.
void start_after_stop(Scenario& scenario, const Result& /*result*/) {
  ScheduleSpec& spec = scenario.profiler.schedule;
  if (scenario.host == Host::megatron) spec = {ScheduleSpec::Kind::numbers, 0, 1, spec.active, 1};
}

void space_windows(Scenario& scenario, const Result& result) {
  constexpr std::int64_t window_count = 10;
  ScheduleSpec& spec = scenario.profiler.schedule;
  const std::int64_t period = (result.call_counts[Call::step] + window_count - 1) / window_count;
  spec.wait = std::max(spec.wait, period - spec.warmup - spec.active);
}

void one_cycle(Scenario& scenario, const Result& /*result*/) { scenario.profiler.schedule.repeat = 1; }

void cover_update(Scenario& scenario, const Result& /*result*/) {
  spelled_out(scenario).active = scenario.host == Host::torchtune
                                     ? scenario.torchtune.gradient_accumulation_steps
                                     : std::abs(scenario.trainer.accumulate_grad_batches);
}

void run_longer(Scenario& scenario, const Result& /*result*/) {
  const ScheduleSpec& spec = scenario.profiler.schedule;
  const std::int64_t period = spec.wait + spec.warmup + spec.active;
  if (scenario.host == Host::megatron) scenario.megatron.train_iters = scenario.resume_step + period;
  if (scenario.host == Host::torchtitan && period > 0)
    scenario.torchtitan.steps = (scenario.torchtitan.steps / period + 1) * period;
}

void turn_on(Scenario& scenario, const Result& /*result*/) {
  scenario.profiler.enabled = true;
  scenario.profiler.kind = ProfilerKind::pytorch;
}

template <void (*Edit)(Scenario&, const Result&)>
void with_drop_in(Scenario& scenario, const Result& result) {
  if (!uses_lightning_wrapper(scenario)) return;
  edit::use_safe_policy(scenario, result);
  Edit(scenario, result);
}

constexpr Remedy later_by_one{"open the window one step later", delay_window<1>};
constexpr Remedy later_by_two{"open the window two steps later", delay_window<2>};
constexpr Remedy later_window{"open the window later", delay_window<0>};
constexpr Remedy earlier_window{"open the window earlier", advance_window};
constexpr Remedy fitted_window{"move the window to where it fits the run", fit_window};
constexpr Remedy longer_job{"run to the end of the window", run_longer};
constexpr Remedy from_resume{"count the start and the end from the resume", count_from_resume};
constexpr Remedy after_resume{"open the window right after the resume", start_after_stop};

std::vector<Remedy> moved_windows() { return {later_by_one, later_by_two, later_window, earlier_window}; }

}  // namespace

std::optional<std::vector<Remedy>> host_remedies_for(Code code, const Scenario& scenario,
                                                     const Result& result) {
  switch (code) {
    case Code::profiling_off: return std::vector<Remedy>{{"turn it on", turn_on}};
    case Code::validation_in_window:
    case Code::checkpoint_in_window: return moved_windows();
    case Code::epoch_in_window: {
      std::vector<Remedy> remedies = moved_windows();
      remedies.push_back(
          {"use profsim.lightning.ScheduledProfiler, with a later window", with_drop_in<delay_window<0>>});
      return remedies;
    }
    case Code::no_optimizer_update:
      return std::vector<Remedy>{
          {"make the window as long as one accumulation", cover_update},
          {"use profsim.lightning.ScheduledProfiler, with a window as long as one accumulation",
           with_drop_in<cover_update>}};
    case Code::resume_moves_window:
      return std::vector{from_resume, later_by_one, later_by_two, later_window, earlier_window};
    case Code::rank_collision:
      return std::vector<Remedy>{
          {"put the rank in the file's name, as tensorboard_trace_handler(folder) does for each process",
           [](Scenario& job, const Result&) {
             if (job.profiler.handler == Handler::fixed_path) job.profiler.handler = Handler::tensorboard;
           }},
          {"use torchtune's main branch, which names each file by its rank",
           [](Scenario& job, const Result&) { job.stack.torchtune = Version::unreleased(); }}};
    default: break;
  }
  if (!has_schedule_keys(scenario.host) || code == Code::ignored_argument ||
      (code == Code::job_fails && !result.fails_with(JobError::no_profile))) {
    return std::nullopt;
  }
  if (code == Code::unbounded_repeat)
    return std::vector<Remedy>{{"stop after one cycle", one_cycle}, {"capture less often", space_windows}};
  return std::vector<Remedy>{
      from_resume,
      later_by_one,
      longer_job,
      fitted_window,
      after_resume,
      {"warm up for one step", [](Scenario& job, const Result&) { job.profiler.schedule.warmup = 1; }},
      {"profile every rank", [](Scenario& job, const Result&) { job.megatron.profile_ranks.clear(); }}};
}

}  // namespace profsim
