#include "findings/edits.hpp"

#include <algorithm>

#include "document/limits.hpp"
#include "findings/call_edits.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::edit {
namespace {

constexpr ScheduleOptions usual_schedule{.wait = 1, .warmup = 1, .active = 3, .repeat = 1};

std::int64_t cycle_length(const ScheduleOptions& options) {
  return options.wait + options.warmup + options.active;
}

/// Takes up the numbers that YAML left in a schedule which nothing calls.
void adopt_meant_numbers(ScheduleSpec& spec) {
  if (spec.kind != ScheduleSpec::Kind::not_callable || spec.active == 0) return;
  spec.kind = ScheduleSpec::Kind::numbers;
  spec.form = ScheduleSpec{}.form;
}

std::int64_t room(const Scenario& scenario, const Result& result) {
  return host_of(scenario).training.room_for_window(scenario, result);
}

void fit_early_window(Scenario& scenario, std::int64_t steps, bool keeps_size) {
  if (steps < 1) return;
  const ScheduleOptions own = schedule_options(scenario).value_or(usual_schedule);
  ScheduleOptions options{.active =
                              keeps_size ? own.active : std::clamp<std::int64_t>(steps - 2, 1, own.active)};
  const std::int64_t spare = steps - options.active;
  // The user's own numbers stay where they fit.
  options.warmup = own.warmup > 0 && own.warmup <= spare ? own.warmup : std::min<std::int64_t>(steps - 1, 1);
  options.wait = own.wait <= spare - options.warmup ? own.wait : spare > options.warmup ? 1 : 0;
  options.repeat = std::max<std::int64_t>(std::min(own.repeat, steps / cycle_length(options)), 1);
  options.skip_first = loop_resume_step(scenario);
  if (options.skip_first > 0 && options.wait == 0 && spare <= options.warmup) return;
  if (options.skip_first > 0) options.wait = std::max<std::int64_t>(options.wait, 1);
  scenario.profiler.schedule = to_spec(options);
}

}  // namespace

void save_before_leaving_record(Scenario& scenario, const Result& /*result*/) {
  std::vector<Action>& actions = scenario.profiler.schedule.actions;
  for (std::size_t index = 0; index < actions.size(); ++index) {
    const Action next = actions[(index + 1) % actions.size()];
    if (actions[index] == Action::record && !records(next)) actions[index] = Action::record_and_save;
  }
}

void limit_to_whole_cycles(Scenario& scenario, const Result& result) {
  const auto options = schedule_options(scenario);
  if (!options || scenario.host->counts_each_phase) return;
  const std::int64_t steps = loop_resume_step(scenario) + room(scenario, result);
  const std::int64_t cycle_count = Schedule(*options).cycle_at(steps);
  if (cycle_count > 0) scenario.profiler.schedule.repeat = cycle_count;
}

void capture_once(Scenario& scenario, const Result& /*result*/) {
  adopt_meant_numbers(scenario.profiler.schedule);
  ScheduleOptions options = schedule_options(scenario).value_or(usual_schedule);
  options.repeat = 1;
  options.warmup = std::max<std::int64_t>(options.warmup, 1);
  scenario.profiler.schedule = to_spec(options);
}

void start_window_early(Scenario& scenario, const Result& result) {
  const bool has_own_size = scenario.profiler.schedule.kind == ScheduleSpec::Kind::numbers;
  fit_early_window(scenario, room(scenario, result), has_own_size);
}

void shorten_window(Scenario& scenario, const Result& result) {
  fit_early_window(scenario, room(scenario, result), false);
}

void step_and_start_window_early(Scenario& scenario, const Result& result) {
  Result stepped = result;
  stepped.call_counts[Call::step] = result.batch_count();
  step_after_each_batch(scenario, stepped);
  start_window_early(scenario, stepped);
}

void record_from_first_batch(Scenario& scenario, const Result& result) {
  if (!has_trainers_wrapper(scenario) || room(scenario, result) < 1) return;
  use_safe_policy(scenario, result);
  start_window_early(scenario, result);
}

void run_to_end_of_window(Scenario& scenario, const Result& /*result*/) {
  const auto options = schedule_options(scenario);
  LoopSpec* loop = own_loop(scenario);
  if (!options || loop == nullptr) return;
  const std::int64_t first_end =
      options->skip_first + cycle_length(*options) - (options->skip_first_wait ? options->wait : 0);
  const std::int64_t steps = first_end - loop_resume_step(scenario);
  if (steps > limits::number / loop->step_every) return;
  loop->steps = std::max(loop->steps.value_or(0), steps * loop->step_every);
}

void use_safe_policy(Scenario& scenario, const Result& /*result*/) {
  if (!has_trainers_wrapper(scenario)) return;
  scenario.profiler.policy = PolicyKind::safe;
  ScheduleSpec& spec = scenario.profiler.schedule;
  adopt_meant_numbers(spec);
  if (spec.kind != ScheduleSpec::Kind::numbers) spec = to_spec(usual_schedule);
  if (!spec.repeat) spec.repeat = 1;
}

ScheduleSpec& spelled_out(Scenario& scenario) {
  ScheduleSpec& spec = scenario.profiler.schedule;
  if (spec.kind == ScheduleSpec::Kind::not_passed) capture_once(scenario, {});
  return spec;
}

void delay_by_steps(Scenario& scenario, std::int64_t step_count) {
  ScheduleSpec& spec = spelled_out(scenario);
  spec.wait += step_count;
  // Some keys give a window that does not open at once one step of warm-up, and no other.
  if (has_schedule_keys(scenario) && !keys_for_schedule(scenario)) spec.warmup = 1;
}

void delay_by_window(Scenario& scenario, const Result& /*result*/) {
  delay_by_steps(scenario, spelled_out(scenario).active);
}

}  // namespace profsim::edit
