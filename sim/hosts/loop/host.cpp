// A `for` loop inside `with profile(...)`.
#include <fmt/format.h>

#include "hosts/own_loop.hpp"
#include "hosts/usual.hpp"
#include "scenario/profiler_setup.hpp"
#include "scenario/shared_keys.hpp"

namespace profsim::hosts::loop {
namespace {

void run(const Scenario& job, World& world) {
  usual::run_block(job, world);
  usual::run_later_calls(job, world);
}

/// The step number is set after start() has chosen step 0's action. Where only part of the window goes,
/// `short-trace` says so.
Reason how_resume_moves_window(const Scenario& job, const Result& result) {
  const LoopSpec& spec = loop_of(job);
  const std::int64_t step = loop_resume_step(job);
  if (step == 0 || spec.step_call != StepCall::after || result.trace_count == 0 || !result.is_conclusive())
    return {};
  const Schedule schedule = make_schedule(job);
  if (schedule.action_at(step) != Action::record_and_save || records(schedule.action_at(0))) return {};
  return {fmt::format("step {} is due to be captured, but the first batch after the resume runs under step "
                      "0's action, {}",
                      step, name(schedule.action_at(0))),
          resume_step_key(job)};
}

LoopPeriod period_of_loop(const Scenario& job) {
  return {product_or_zero(loop_of(job).step_every, std::max<std::int64_t>(job.validate_every, 1))};
}

}  // namespace

Host host() {
  return {
      .model = usual::loop_model("loop"),
      .package = std::nullopt,
      .evidence = Evidence::run,
      .keys = {.own_code = LoopSpec{},
               .values = HostKeys(),
               .rows = shared_keys::loop(),
               .schedule = std::nullopt},
      .events = {.run = run,
                 .run_unprofiled = none_in_any_job,
                 .missing_keys = none_in_any_job,
                 .hook_order = nullptr},
      .training = {.room_for_window = usual::step_calls,
                   .updates_early = in_every_job<false>,
                   .validation = usual::uncounted_validation,
                   .checkpoint = none_in_any_job,
                   .resumes = Checkpoints::by_step,
                   .period = period_of_loop},
      .log = {.step_noun = "step", .first_step = 0, .prints_steps = false, .has_epochs = true},
      .files = {.trace_path = none_in_any_job,
                .named_ranks = none_in_any_job,
                .exports = in_every_job<false>},
      .advice = Advice{.how_resume_moves_window = how_resume_moves_window,
                       .skip_validation = usual::skip_loop_validation},
      .dialects = std::vector<Dialect>(),
      .read_options = nullptr,
      .write_python = nullptr,
      .search = {.share = 6, .weight = 0, .draw_profiler = usual::draw_any_profiler, .each_job = nullptr},
      .repro = std::nullopt,
  };
}

}  // namespace profsim::hosts::loop
