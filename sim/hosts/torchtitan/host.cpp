// torchtitan: a batch is one whole optimizer step, and there are no epochs.
#include <fmt/format.h>

#include "hosts/torchtitan/torchtitan.hpp"
#include "hosts/usual.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::hosts::torchtitan {
namespace {

void run(const Scenario& job, World& world) {
  const std::string_view missing = missing_from_release(job);
  if (!missing.empty() && !uses_drop_in(job)) {
    return world.apply(
        Failure{JobError::unsupported_argument,
                fmt::format("torchtitan {} has no key '{}', and rejects keys that it does not know",
                            job.stack.host.text(), missing),
                fmt::format("torchtitan.{}", missing)});
  }
  world.apply(Call::start);
  if (!world.running()) return;
  world.apply(event::SetStep{job.resume_step});
  usual::locate_first_step(job, world);
  world.apply(event::SteppedWork{spec_of(job).steps - job.resume_step});
  world.apply(Call::stop);
}

// Whatever the intervals, it validates after the first step and saves after the last.
std::optional<SideWork> validation(const Scenario& /*job*/) { return SideWork{.fixed_step = 1}; }
std::optional<SideWork> checkpoint(const Scenario& job) { return SideWork{.fixed_step = spec_of(job).steps}; }

std::string trace_path(const Scenario& job, const Trace& trace) {
  if (!usual::names_files(job)) return "";
  const Behaviour behaviour{job.stack.host};
  const Spec& spec = spec_of(job);
  const std::string outputs =
      spec.dump_folder.value_or(behaviour.outputs_at_top ? "./outputs" : "./torchtitan/outputs");
  const std::string traces =
      spec.save_traces_folder.value_or(behaviour.compresses ? "profiling/traces" : "profile_traces");
  return usual::in_folder(usual::in_folder(outputs, traces),
                          fmt::format("iteration_{}/rank<rank>_trace.json{}", trace.saved_at_step,
                                      behaviour.compresses ? ".gz" : ""));
}

}  // namespace

Host host() {
  return {
      .model = {.name = "torchtitan",
                .profiler_use = in_every_job<ProfilerUse::torch>,
                .wrapper = nullptr,
                .counts_each_phase = false,
                .default_schedule = std::nullopt,
                .default_handler = in_every_job<Handler::tensorboard>,
                .batches_per_step = in_every_job<1>,
                .first_schedule_step = [](const Scenario& job) { return job.resume_step; },
                .steps_before_batch = in_every_job<false>,
                .step_in_path = StepInPath::alone},
      .package = Package{.title = "torchtitan", .newest = newest_release, .measured = std::vector<Version>()},
      .evidence = Evidence::replayed,
      .keys = keys(),
      .events = {.run = run,
                 .run_unprofiled = none_in_any_job,
                 .missing_keys = none_in_any_job,
                 .hook_order = nullptr},
      .training = {.room_for_window = usual::step_calls,
                   .updates_early = in_every_job<false>,
                   .validation = validation,
                   .checkpoint = checkpoint,
                   .resumes = Checkpoints::by_step,
                   .period = none_in_any_job},
      .log = {.step_noun = "step", .first_step = 1, .prints_steps = true, .has_epochs = false},
      .files = {.trace_path = trace_path, .named_ranks = none_in_any_job, .exports = in_every_job<false>},
      .advice = advice(),
      .dialects = std::vector{dialect()},
      .read_options = nullptr,
      .write_python = nullptr,
      .search = {.share = 1,
                 .weight = staged_weight,
                 .draw_profiler = usual::draw_numbered_schedule,
                 .each_job = nullptr},
      .repro = std::nullopt,
  };
}

}  // namespace profsim::hosts::torchtitan
