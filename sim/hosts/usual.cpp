#include "hosts/usual.hpp"

#include <fmt/format.h>

#include "scenario/profiler_setup.hpp"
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
  return !profiler_model(job).output.names_own_files && job.profiler.handler == Handler::not_passed;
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

}  // namespace profsim::usual
