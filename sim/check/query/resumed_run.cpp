#include "query/resumed_run.hpp"

#include <fmt/format.h>

#include "document/spelling.hpp"
#include "findings/diagnose.hpp"
#include "hosts/simulate.hpp"
#include "result/ledger.hpp"

namespace profsim {
namespace {

constexpr std::size_t most_stretches_named = 3;

const Finding* crash_of(const SweptRun& run) {
  for (const Code code : {Code::recorder_misused, Code::job_fails, Code::stale_range}) {
    if (const Finding* finding = find_code(run.findings, code)) return finding;
  }
  return nullptr;
}

std::string naming_steps(const Stretches& stretches, const Scenario& job) {
  std::vector<std::string> parts;
  parts.reserve(stretches.size());
  for (const LoggedSteps& steps : stretches)
    parts.push_back(parts.size() < most_stretches_named ? steps.text() : "...");
  return parts.empty() ? "nothing" : fmt::format("{} {}", logged_step_noun(job), joined(parts));
}

/// Where a step lies among those that the unbroken run captures.
void add_place(const CapturedSteps& captured, std::int64_t step, ResumeShape& shape) {
  const std::int64_t index = captured.index_at(step);
  const bool is_inside = index < captured.size() && captured[index].first <= step;
  shape.stages.push_back(2 * index + (is_inside ? 1 : 0));
  shape.amounts.push_back(is_inside ? step - captured[index].first : 0);
}

/// Names the stretch of one action that the step lies in.
std::int64_t end_of_stretch(const Schedule& schedule, std::int64_t step) {
  const std::int64_t count = schedule.steady_step_count(step);
  return count == Schedule::forever ? -1 : step + count;
}

}  // namespace

SweptRun::SweptRun(const Scenario& job, const RunOptions& options, std::int64_t uncounted_steps)
    : extent(job), jumps(!runs_own_loop(job) && first_schedule_step(job) != 0) {
  extent.base += uncounted_steps;
  // No list of the result is shown, and short ones let periods be skipped sooner.
  Ledger ledger(job, {.list_length = 4, .overview_cell_count = 2});
  cost = run_job(job, std::array<Observer*, 2>{&ledger, &extent}, options);
  result = ledger.close();
  if (extent.is_cut)
    result.unknown = {Unknown::Kind::over_budget, "the job repeats itself only after a million traces"};
  if (result.endless) result.unknown = {Unknown::Kind::not_modelled, "the job never ends"};
  findings = diagnose(job, result);
}

Scenario resumed_at(Scenario job, std::string_view key, std::int64_t point) {
  if (key == "resume_epoch") {
    job.resume_epoch = point;
  } else if (key == "resume_step") {
    job.resume_step = point;
  } else {
    own_loop(job)->resume_step = point;
    *own_loop(job)->steps -= point * loop_of(job).accumulation;
  }
  return job;
}

std::string naming_steps(const CapturedSteps& captured, const Scenario& job, std::int64_t first_step) {
  return naming_steps(captured.from(first_step, most_stretches_named + 1), job);
}

std::pair<ResumeEffect, std::string> compare_runs(const SweptRun& fresh, const SweptRun& resumed,
                                                  const Scenario& job) {
  if (const Finding* crash = crash_of(resumed)) return {ResumeEffect::crashes, crash->message};
  if (!resumed.extent.trained) return {ResumeEffect::unchanged, "nothing is left to train"};
  const std::int64_t first_step = resumed.extent.trained->first;
  const CapturedSteps& due = fresh.extent.captured;
  const CapturedSteps& captured = resumed.extent.captured;
  if (const Stretches extra = captured.without(due, first_step, 1); !extra.empty()) {
    const bool begins_alike = naming_steps(captured, job) == naming_steps(due, job, first_step);
    const std::int64_t from = begins_alike ? extra.front().first : 0;
    return {
        ResumeEffect::shifts,
        fmt::format("{} captures {}, where {} was due", begins_alike ? "later on it" : "it",
                    naming_steps(captured, job, from), naming_steps(due, job, std::max(from, first_step)))};
  }
  if (const Stretches missed = due.without(captured, first_step, most_stretches_named + 1); !missed.empty())
    return {ResumeEffect::loses, fmt::format("it loses {}", naming_steps(missed, job))};
  const Finding* cold = resumed.jumps ? find_code(resumed.findings, Code::resume_moves_window) : nullptr;
  return cold != nullptr ? std::pair(ResumeEffect::skips_warmup, cold->message)
                         : std::pair(ResumeEffect::unchanged, std::string());
}

ResumeShape shape_of(const SweptRun& fresh, const SweptRun& resumed, const Scenario& job) {
  if (resumed.result.unknown) return {};
  const RunExtent& extent = resumed.extent;
  const CapturedSteps& captured = extent.captured;
  ResumeShape shape{compare_runs(fresh, resumed, job).first,
                    {extent.pass_count, extent.change_count, extent.recording_count,
                     resumed.result.trace_count, captured.size()}};
  // A host may stop its profiler at a fixed step, which a later checkpoint lies behind.
  shape.stages.push_back(resumed.result.call_counts[Call::stop]);
  for (const std::int64_t pass : extent.change_passes) shape.stages.push_back(extent.pass_count - pass);
  for (const Overview& phase : resumed.result.overview.values) {
    for (const Action action :
         {Action::warmup, Action::record, Action::record_and_save, Action::device_stopped})
      shape.amounts.push_back(phase.count_under(action));
  }
  if (runs_own_loop(job) && extent.trained) {
    // Its step() may outpace the optimizer, or lag it, and then both ends of the run move along the schedule.
    const Schedule schedule = make_schedule(job);
    const std::int64_t first_step = extent.trained->first - extent.base;
    shape.stages.push_back(end_of_stretch(schedule, first_step));
    shape.stages.push_back(end_of_stretch(schedule, first_step + extent.step_count));
  }
  if (extent.trained) add_place(fresh.extent.captured, extent.trained->first, shape);
  if (captured.size() == 0) return shape;
  for (const LoggedSteps& steps : {captured[0], captured[captured.size() - 1]}) {
    add_place(fresh.extent.captured, steps.first, shape);
    add_place(fresh.extent.captured, steps.last, shape);
  }
  return shape;
}

}  // namespace profsim
