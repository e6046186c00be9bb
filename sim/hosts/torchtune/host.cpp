// torchtune: a batch is one item of the loader, and the recipe decides how often the profiler steps.
#include <fmt/format.h>

#include <algorithm>

#include "hosts/torchtune/torchtune.hpp"
#include "hosts/usual.hpp"
#include "scenario/profiler_setup.hpp"
#include "world/period_skipper.hpp"

namespace profsim::hosts::torchtune {
namespace {

ProfilerUse profiler_of_recipe(const Scenario& job) {
  const std::optional<Recipe>& recipe = spec_of(job).recipe;
  return recipe == Recipe::lora_dpo_single_device || recipe == Recipe::lora_dpo_distributed
             ? ProfilerUse::none
             : ProfilerUse::torch;
}

std::int64_t batches_between_steps(const Scenario& job) {
  const std::optional<Recipe>& recipe = spec_of(job).recipe;
  // After the last release, these two recipes swapped their ways.
  const Recipe swapped = Behaviour{job.stack.host}.full_finetune_reworked
                             ? Recipe::full_finetune_distributed
                             : Recipe::lora_finetune_single_device;
  const bool steps_each_batch = recipe == swapped || recipe == Recipe::full_finetune_single_device ||
                                recipe == Recipe::knowledge_distillation_single_device ||
                                recipe == Recipe::knowledge_distillation_distributed;
  return steps_each_batch ? 1 : spec_of(job).gradient_accumulation_steps;
}

/// A job that names no recipe, and asks for validation, is taken to use one that has it.
std::optional<SideWork> validation_of(const Scenario& job) {
  const std::optional<Recipe>& recipe = spec_of(job).recipe;
  const bool validates = !recipe || recipe == Recipe::full_finetune_distributed ||
                         recipe == Recipe::lora_finetune_distributed || recipe == Recipe::qat_distributed ||
                         recipe == Recipe::qat_lora_finetune_distributed;
  if (!validates) return std::nullopt;
  return SideWork{.follows_step_call = true};
}

bool lacks_recipe(const Spec& spec) { return !spec.recipe && spec.gradient_accumulation_steps > 1; }

std::optional<Unknown> first_unknown(const Scenario& job) {
  const Spec& spec = spec_of(job);
  if (spec.recipe == Recipe::ppo_full_finetune_single_device ||
      spec.recipe == Recipe::grpo_full_finetune_distributed) {
    return Unknown{Unknown::Kind::not_modelled,
                   "this recipe steps the profiler once for each rollout, and its loop is not modelled",
                   "torchtune.recipe"};
  }
  if (!spec.epochs)
    return Unknown{Unknown::Kind::missing_fact, "how many epochs the job runs", "torchtune.epochs"};
  if (job.data[Phase::train].batch_counts.size() != 1) {
    return Unknown{Unknown::Kind::missing_fact, "how many batches the train loader has on each rank",
                   "data.train"};
  }
  if (!lacks_recipe(spec)) return std::nullopt;
  return Unknown{Unknown::Kind::missing_fact,
                 "the recipe, since some step the profiler for each batch and others for each optimizer step",
                 "torchtune.recipe"};
}

std::vector<std::string> missing_keys(const Scenario& job) {
  std::vector<std::string> missing;
  if (job.data[Phase::train].kind == Loaders::Kind::unknown && profiling_is_on(job))
    missing.emplace_back("data.train");
  if (lacks_recipe(spec_of(job))) missing.emplace_back("torchtune.recipe");
  return missing;
}

void run(const Scenario& job, World& world) {
  if (const std::optional<Unknown> unknown = first_unknown(job)) return world.apply(*unknown);
  const Spec& spec = spec_of(job);
  const std::int64_t loader_length = job.data[Phase::train].batch_counts.front();
  const std::int64_t updates = std::min(loader_length / spec.gradient_accumulation_steps,
                                        spec.max_steps_per_epoch.value_or(Schedule::forever));
  const bool is_full_finetune =
      spec.recipe == Recipe::full_finetune_single_device || spec.recipe == Recipe::full_finetune_distributed;
  const bool drops_leftovers = updates == spec.max_steps_per_epoch ||
                               (is_full_finetune && Behaviour{job.stack.host}.full_finetune_reworked);
  const std::int64_t batch_count =
      drops_leftovers ? updates * spec.gradient_accumulation_steps : loader_length;
  const std::int64_t per_step = batches_between_steps(job);
  if (updates > 0 && *spec.epochs > limits::number * 1000 / updates) {
    return world.apply(Unknown{Unknown::Kind::over_budget, "the job is past the budget of 10^18 steps"});
  }

  world.apply(Call::start);
  if (!world.running()) return;
  repeat_rounds(world, job.resume_epoch.value_or(0), *spec.epochs, [&](std::int64_t epoch) {
    world.apply(event::EpochBegins{});
    world.apply(event::Locate{Phase::train, {epoch, 0, epoch * updates, spec.gradient_accumulation_steps}});
    world.apply(event::SteppedWork{batch_count / per_step, per_step});
    world.apply(event::Work{batch_count % per_step});
  });
  // Only this recipe uses a `with` block, which stops the profiler on an exception too.
  if (world.running() || spec.recipe == Recipe::lora_finetune_single_device) world.apply(Call::stop);
}

std::string trace_path(const Scenario& job, const Trace& trace) {
  if (!usual::names_files(job)) return "";
  return usual::in_folder(spec_of(job).output_dir.value_or("profiler_output"),
                          fmt::format("iteration_{}/r{}-<date>.<time>.pt.trace.json.gz", trace.saved_at_step,
                                      Behaviour{job.stack.host}.names_every_rank_zero ? "0" : "<rank>"));
}

void draw_profiler(Drawing& drawing) {
  usual::draw_numbered_schedule(drawing);
  drawing.job.profiler.schedule.repeat = drawing.between(0, 3);
}

}  // namespace

Host host() {
  return {
      .model = {.name = "torchtune",
                .profiler_use = profiler_of_recipe,
                .wrapper = nullptr,
                .counts_each_phase = false,
                .default_schedule = std::nullopt,
                .default_handler = in_every_job<Handler::tensorboard>,
                .batches_per_step = batches_between_steps,
                .first_schedule_step = in_every_job<0>,
                .steps_before_batch = in_every_job<false>,
                .step_in_path = StepInPath::beside_time},
      .package =
          Package{.title = "torchtune", .newest = Version{0, 6, 1}, .measured = std::vector<Version>()},
      .evidence = Evidence::replayed,
      .keys = keys(),
      .events = {.run = run,
                 .run_unprofiled = none_in_any_job,
                 .missing_keys = missing_keys,
                 .hook_order = nullptr},
      .training = {.room_for_window = usual::step_calls,
                   .updates_early = in_every_job<false>,
                   .validation = validation_of,
                   .checkpoint = none_in_any_job,
                   .resumes = Checkpoints::by_epoch,
                   .period = none_in_any_job},
      .log = {.step_noun = "step", .first_step = 1, .prints_steps = true, .has_epochs = true},
      .files = {.trace_path = trace_path, .named_ranks = none_in_any_job, .exports = in_every_job<false>},
      .advice = advice(),
      .dialects = std::vector{dialect()},
      .read_options = nullptr,
      .write_python = nullptr,
      .search = {.share = 1, .weight = staged_weight, .draw_profiler = draw_profiler, .each_job = nullptr},
      .repro = std::nullopt,
  };
}

}  // namespace profsim::hosts::torchtune
