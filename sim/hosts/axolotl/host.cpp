// Axolotl: Hugging Face's Trainer, with a callback that records some optimizer steps and has no schedule.
#include "hosts/axolotl/axolotl.hpp"
#include "hosts/script/run_script.hpp"
#include "hosts/usual.hpp"
#include "scenario/shared_keys.hpp"
#include "scenario/typed_key.hpp"
#include "world/period_skipper.hpp"

namespace profsim::hosts::axolotl {
namespace {

Keys keys() {
  return {
      key<&Spec::profiler_steps>("axolotl.profiler_steps",
                                 "One more than the optimizer steps to record, or 0 for no profiler.",
                                 {.fuzz = {.odds = Odds::always, .per_size = 2}}),
      key<&Spec::profiler_steps_start>(
          "axolotl.profiler_steps_start", "The optimizer steps that are done when the profiler starts.",
          {.always_written = true, .fuzz = {.odds = Odds::often, .per_size = 2}}),
      key<&Spec::output_dir>("axolotl.output_dir", "The folder that the trace goes in."),
      key<&Spec::max_steps>("axolotl.max_steps",
                            "The optimizer steps of the whole run, in place of its epochs.",
                            {.least = 0, .fuzz = {.odds = Odds::often, .per_size = 4}}),
      key<&Spec::num_epochs>("axolotl.num_epochs", "The epochs, which may end in a part of one.",
                             {.fuzz = {.odds = Odds::often, .most = 3}}),
      key<&Spec::gradient_accumulation_steps>("axolotl.gradient_accumulation_steps",
                                              "The batches in an optimizer step.",
                                              {.least = 1, .fuzz = {.odds = Odds::often, .most = 3}}),
      key<&Spec::sample_packing>("axolotl.sample_packing",
                                 "The length of the run is an estimate of Axolotl's."),
      key<&Spec::eval_strategy>("axolotl.eval_strategy", "When it evaluates, besides once before training."),
      key<&Spec::eval_steps>("axolotl.eval_steps",
                             "The optimizer steps between evaluations, or under 1 a share of the run.",
                             {.fuzz = {.odds = Odds::seldom, .per_size = 2}}),
      key<&Spec::evals_per_epoch>("axolotl.evals_per_epoch", "In place of `eval_steps`.",
                                  {.least = 0, .fuzz = {.odds = Odds::seldom, .most = 3}}),
      shared_keys::data(Phase::train).drawn({.odds = Odds::always, .least = 3, .per_size = 4}),
      shared_keys::data(Phase::val).drawn({.odds = Odds::always, .per_size = 1}),
      shared_keys::train_unsized(),
      shared_keys::resume_step(),
  };
}

/// Runs the Trainer's order of hooks a part at a time, between the callback's few calls.
class Run {
 public:
  Run(const Scenario& job, HookOrder order, World& world)
      : job_(job),
        epochs_(*epochs_of(job)),
        total_(total_steps(spec_of(job), epochs_)),
        order_(std::move(order)),
        world_(world),
        step_(job.resume_step) {}

  void train() {
    const Spec& spec = spec_of(job_);
    run_through("on_epoch_begin", 1);
    // A resumed run goes on with the next step, without an evaluation that was due.
    take_through(order_, "on_step_begin", step_ + 1);
    if (start_step(spec) < step_ || start_step(spec) >= total_) return run_to_end();
    run_until(start_step(spec));
    if (step_ > job_.resume_step) run_through("on_step_begin", 1);
    world_.apply(Call::start);
    is_recording_ = true;
    stops_in_time(spec) && stop_step(spec) <= total_ ? run_until(stop_step(spec)) : run_to_end();
    // After an exception nothing stops the profiler.
    if (!world_.running()) return;
    world_.apply(Call::stop);
    world_.apply(event::ExportToFixedPath{});
    is_recording_ = false;
    run_to_end();
  }

 private:
  void run_through(std::string_view hook, std::int64_t count) {
    const auto add_batch = [](std::string_view name, Script& script) {
      if (name.starts_with("batch:")) script.emplace_back(Call::batch);
    };
    run_calls(job_, script_for(take_through(order_, hook, count), add_batch), world_, !is_recording_);
  }

  /// An epoch at a time, since each may end in a short step.
  void run_until(std::int64_t step) {
    const auto list_loop = [&](StateList& list) {
      list.same(step_ % epochs_.step_count());
      list.until(step_, step);
      list.count(step_);
      list_hooks(order_, list);
    };
    PeriodSkipper periods(world_);
    while (step_ < step && periods.begin_round(list_loop)) {
      const std::int64_t count = std::min(step - step_, epochs_.step_count() - step_ % epochs_.step_count());
      world_.apply(event::Locate{Phase::train, epochs_.place_of(step_)});
      run_through("on_step_end", count);
      step_ += count;
    }
  }

  void run_to_end() {
    run_until(total_);
    run_through("on_train_end", 1);
  }

  const Scenario& job_;
  Epochs epochs_;
  std::int64_t total_;
  HookOrder order_;  // what is still to come
  World& world_;
  std::int64_t step_;
  bool is_recording_ = false;
};

void run(const Scenario& job, World& world) {
  if (std::optional<HookOrder> order = accept(plan_hooks(job), world))
    Run(job, std::move(*order), world).train();
}

ProfilerUse profiler_use(const Scenario& job) {
  return spec_of(job).profiler_steps != 0 && job.stack.host >= first_with_trace ? ProfilerUse::torch
                                                                                : ProfilerUse::none;
}

std::vector<std::string> missing_keys(const Scenario& job) {
  std::vector<std::string> missing;
  if (job.data[Phase::train].kind != Loaders::Kind::known) missing.emplace_back("data.train");
  if (evaluates(training_arguments(spec_of(job))) && job.data[Phase::val].kind != Loaders::Kind::known)
    missing.emplace_back("data.val");
  return missing;
}

bool updates_early(const Scenario& job, const Place& place) {
  return place.batch_index + 1 == epochs_of(job)->batch_count;
}

std::string trace_path(const Scenario& job, const Trace& /*trace*/) {
  return usual::names_files(job) ? usual::in_folder(spec_of(job).output_dir, "profiler_trace.json") : "";
}

LoopPeriod period_of_epochs(const Scenario& job) { return {epochs_of(job)->step_count()}; }

}  // namespace

Host host() {
  return {
      .model = {.name = "axolotl",
                .profiler_use = profiler_use,
                .wrapper = nullptr,
                .counts_each_phase = false,
                .default_schedule = std::nullopt,
                .default_handler = in_every_job<Handler::none>,
                .batches_per_step = in_every_job<1>,
                .first_schedule_step = in_every_job<0>,
                .steps_before_batch = in_every_job<false>,
                .step_in_path = StepInPath::no},
      .package = Package{.title = "axolotl", .newest = checked_release, .measured = std::vector<Version>()},
      .evidence = Evidence::replayed,
      .keys = {.own_code = std::monostate(),
               .values = HostKeys::of<Spec>(),
               .rows = keys(),
               .schedule = std::nullopt},
      .events = {.run = run,
                 .run_unprofiled = none_in_any_job,
                 .missing_keys = missing_keys,
                 .hook_order = nullptr},
      .training = {.room_for_window = usual::step_calls,
                   .updates_early = updates_early,
                   .validation = none_in_any_job,
                   .checkpoint = none_in_any_job,
                   .resumes = Checkpoints::by_step,
                   .period = period_of_epochs},
      .log = {.step_noun = "step", .first_step = 1, .prints_steps = true, .has_epochs = true},
      .files = {.trace_path = trace_path, .named_ranks = none_in_any_job, .exports = in_every_job<true>},
      .advice = advice(),
      .dialects = std::vector{dialect()},
      .read_options = nullptr,
      .write_python = nullptr,
      .search = {.share = 1, .weight = staged_weight, .draw_profiler = none_in_any_job, .each_job = nullptr},
      .repro = std::nullopt,
  };
}

}  // namespace profsim::hosts::axolotl
