#include "hosts/usual.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "scenario/shared_keys.hpp"

namespace profsim::usual {

std::int64_t step_calls(const Scenario& /*job*/, const Result& result) {
  return result.call_counts[Call::step];
}

void draw_any_profiler(Drawing& drawing) { draw_keys(shared_keys::profiler(), drawing); }

void draw_numbered_schedule(Drawing& drawing) {
  ScheduleSpec& schedule = drawing.job.profiler.schedule;
  schedule.kind = ScheduleSpec::Kind::numbers;
  schedule.wait = drawing.number(0);
  schedule.warmup = drawing.number(0);
  schedule.active = drawing.number(1);
}

bool names_files(const Scenario& job) {
  return job.profiler.policy == PolicyKind::upstream && job.profiler.handler == Handler::not_passed;
}

std::string in_folder(std::string_view folder, const std::string& path) {
  if (folder.empty() || path.starts_with('/')) return path;
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", path);
}

bool can_write_schedule_keys(const Scenario& before, const Scenario& after) {
  return after.profiler.handler == before.profiler.handler &&
         (after.profiler.schedule == before.profiler.schedule || host_can_express(after));
}

void locate_first_step(const Scenario& job, World& world) {
  world.apply(event::Locate{Phase::train, {0, job.resume_step, job.resume_step, 1}});
}

void run_block(const Scenario& job, World& world) {
  const LoopSpec& loop = loop_of(job);
  if (!loop.steps) {
    return world.apply(Unknown{Unknown::Kind::missing_fact, "how many batches the loop runs", "loop.steps"});
  }
  world.apply(Call::start);
  if (!world.running()) return;  // `with` does not leave a block that it failed to enter
  world.apply(event::SetStep{loop.resume_step});

  const std::int64_t until_break = world.batches_through(Phase::train, job.faults.stop_at);
  const std::int64_t batch_count = std::min(*loop.steps, until_break);
  // No step() follows the last batch if the loop breaks there, or steps before each batch.
  const bool steps_last = loop.step_call == StepCall::after && until_break > batch_count;
  const std::int64_t stepped_batch_count = steps_last ? batch_count : batch_count - 1;
  const bool steps = loop.step_call != StepCall::never && batch_count > 0;
  const std::int64_t step_count = steps ? stepped_batch_count / loop.step_every : 0;

  if (steps && loop.step_call == StepCall::before) world.apply(Call::step);
  world.apply(event::SteppedWork{step_count, loop.step_every});
  world.apply(event::Work{batch_count - step_count * loop.step_every});
  world.apply(Call::stop);
}

void run_later_calls(const Scenario& job, World& world) {
  for (const Call call : loop_of(job).then) {
    if (world.running()) world.apply(call);
  }
}

HostModel loop_model(std::string_view name) {
  return {
      .name = name,
      .profiler_use = in_every_job<ProfilerUse::torch>,
      .wrapper = nullptr,
      .counts_each_phase = false,
      .default_schedule = std::nullopt,
      .default_handler = in_every_job<Handler::none>,
      .batches_per_step = [](const Scenario& job) { return loop_of(job).step_every; },
      .first_schedule_step = [](const Scenario& job) { return loop_of(job).resume_step; },
      .steps_before_batch = [](const Scenario& job) { return loop_of(job).step_call == StepCall::before; },
      .step_in_path = StepInPath::no};
}

}  // namespace profsim::usual
