#include <fmt/format.h>

#include "document/spelling.hpp"
#include "hosts/megatron/megatron.hpp"

namespace profsim::hosts::megatron {
namespace {

Reason why_profiling_is_off(const Scenario& /*job*/, const Result& /*result*/) {
  return {"it takes both --profile and --use-pytorch-profiler"};
}

Reason why_schedule_is_invalid(const Scenario& /*job*/, const Result& /*result*/) {
  return {"active is --profile-step-end less --profile-step-start"};
}

Reason why_recorder_is_misused(const Scenario& /*job*/, const Result& /*result*/) {
  return {"Megatron-LM calls stop() at an absolute iteration, while its schedule counts from the resume"};
}

Reason why_no_rank_profiles(const Scenario& job, const Result& /*result*/) {
  return {"--profile-ranks names none of the job's " + counted(*job.ranks, "rank"), "megatron.profile_ranks"};
}

Reason how_resume_moves_window(const Scenario& job, const Result& result) {
  const std::int64_t start = job.profiler.schedule.wait + job.profiler.schedule.warmup;
  // A start that lies behind the checkpoint can only be meant from the resume.
  if (job.resume_step == 0 || start <= job.resume_step || result.failure) return {};
  return {
      fmt::format(
          "--profile-step-start counts from the resume, so the window opens at iteration {} rather than {}",
          job.resume_step + start, start),
      "profiler.schedule"};
}

void run_to_end_of_window(Scenario& job, const Result& /*result*/) {
  const ScheduleSpec& schedule = job.profiler.schedule;
  spec_of(job).train_iters = job.resume_step + schedule.wait + schedule.warmup + schedule.active;
}

void count_from_resume(Scenario& job, const Result& /*result*/) {
  ScheduleSpec& schedule = job.profiler.schedule;
  if (schedule.wait >= job.resume_step) schedule.wait -= job.resume_step;
}

/// The early stop() is harmless while the schedule still waits, or if it never comes.
void start_after_stop(Scenario& job, const Result& /*result*/) {
  job.profiler.schedule = {ScheduleSpec::Kind::numbers, 0, 1, job.profiler.schedule.active, 1};
}

void profile_every_rank(Scenario& job, const Result& /*result*/) { spec_of(job).profile_ranks.clear(); }

}  // namespace

Advice advice() {
  return {.why_profiling_is_off = why_profiling_is_off,
          .why_schedule_is_invalid = why_schedule_is_invalid,
          .why_recorder_is_misused = why_recorder_is_misused,
          .why_no_rank_profiles = why_no_rank_profiles,
          .how_resume_moves_window = how_resume_moves_window,
          .run_to_end_of_window = run_to_end_of_window,
          .count_from_resume = count_from_resume,
          .for_window = {{"open the window right after the resume", start_after_stop},
                         {"profile every rank", profile_every_rank}}};
}

}  // namespace profsim::hosts::megatron
