// Hugging Face's `Trainer`, with a callback that starts a profiler as training begins and stops it at the
// end.

#include "hosts/script/run_script.hpp"
#include "hosts/transformers/trainer_loop.hpp"
#include "hosts/usual.hpp"
#include "scenario/profiler_setup.hpp"
#include "scenario/shared_keys.hpp"
#include "scenario/typed_key.hpp"

namespace profsim::hosts::transformers {
namespace {

enum class StepHook : std::uint8_t { on_step_end, on_step_begin, on_epoch_end, each_batch, never };
constexpr auto spellings(StepHook /*tag*/) {
  return words("on_step_end", "on_step_begin", "on_epoch_end", "each_batch", "never");
}

struct Spec : TrainingArguments {
  StepHook step_hook = StepHook::on_step_end;

  bool operator==(const Spec&) const = default;
};

const Spec& spec_of(const Scenario& job) { return job.host_keys.as<Spec>(); }

template <auto Member>
Key argument(std::string_view name, std::string_view help, const KeyOptions& options) {
  using Value = typename MemberOf<decltype(Member)>::Value;
  const auto locate = [](Scenario& job) -> Value& { return job.host_keys.as<Spec>().*Member; };
  return {"transformers." + std::string(name), help, options,
          std::make_shared<TypedField<Value>>(locate, Spec{}.*Member)};
}

Keys keys() {
  return {
      argument<&Spec::max_steps>("max_steps", "The optimizer steps of the whole run, in place of its epochs.",
                                 {.least = -1, .fuzz = {.odds = Odds::often, .per_size = 4}}),
      argument<&Spec::num_train_epochs>("num_train_epochs", "The epochs, which may end in a part of one.",
                                        {.fuzz = {.odds = Odds::often, .most = 2}}),
      argument<&Spec::gradient_accumulation_steps>("gradient_accumulation_steps",
                                                   "The batches in an optimizer step.",
                                                   {.least = 1, .fuzz = {.odds = Odds::often, .most = 3}}),
      argument<&Spec::eval_strategy>("eval_strategy", "When it evaluates.", {.fuzz = {.odds = Odds::often}}),
      argument<&Spec::eval_steps>("eval_steps",
                                  "The optimizer steps between evaluations, or under 1 a share of the run.",
                                  {.fuzz = {.odds = Odds::always, .per_size = 2}}),
      argument<&Spec::eval_delay>("eval_delay", "The steps, or epochs, before the first evaluation.", {}),
      argument<&Spec::eval_on_start>("eval_on_start", "It evaluates once before training.",
                                     {.fuzz = {.odds = Odds::seldom}}),
      key<&Spec::step_hook>("transformers.step_hook", "The hook in which the callback calls `step()`.",
                            {.reset_by_name = true, .fuzz = {.odds = Odds::often}}),
      shared_keys::data(Phase::train).drawn({.odds = Odds::always, .least = 3, .per_size = 4}),
      shared_keys::data(Phase::val).drawn({.odds = Odds::always, .per_size = 1}),
      shared_keys::train_unsized(),
  };
}

/// profsim's own callback always steps as an optimizer step ends.
StepHook step_hook_of(const Scenario& job) {
  return uses_drop_in(job) ? StepHook::on_step_end : spec_of(job).step_hook;
}

Planned<HookOrder> hooks_of(const Scenario& job) { return hook_order(spec_of(job), job, job.stack.host); }

bool steps_in(const Scenario& job, std::string_view hook) {
  if (hook == "batch:val") return uses_drop_in(job);
  const StepHook step_hook = step_hook_of(job);
  const bool ends_batch = hook == "on_step_end" || hook == "on_substep_end";
  return hook == name(step_hook) || (step_hook == StepHook::each_batch && ends_batch);
}

void run(const Scenario& job, World& world) {
  const auto add_calls = [&job](std::string_view hook, Script& script) {
    if (hook == "on_train_begin") script.emplace_back(Call::start);
    if (hook == "on_train_end") script.emplace_back(Call::stop);
    if (hook.starts_with("batch:")) script.emplace_back(Call::batch);
    if (steps_in(job, hook)) script.emplace_back(Call::step);
  };
  if (const std::optional<HookOrder> order = accept(hooks_of(job), world))
    run_calls(job, script_for(*order, add_calls), world);
}

std::int64_t batches_between_steps(const Scenario& job) {
  if (step_hook_of(job) == StepHook::each_batch) return 1;
  const std::vector<std::int64_t>& lengths = job.data[Phase::train].batch_counts;
  if (step_hook_of(job) == StepHook::on_epoch_end && !lengths.empty())
    return std::max<std::int64_t>(lengths.front(), 1);
  return spec_of(job).gradient_accumulation_steps;
}

std::vector<std::string> missing_keys(const Scenario& job) {
  if (!evaluates(spec_of(job)) || job.data[Phase::val].kind == Loaders::Kind::known) return {};
  return {"data.val"};
}

void skip_evaluation(Scenario& job, const Result& /*result*/) {
  job.host_keys.as<Spec>().eval_strategy = EvalStrategy::no;
  job.host_keys.as<Spec>().eval_on_start = false;
}

}  // namespace

Host host() {
  return {
      .model = {.name = "transformers",
                .profiler_use = in_every_job<ProfilerUse::torch>,
                .wrapper = nullptr,
                .counts_each_phase = false,
                .default_schedule = std::nullopt,
                .default_handler = in_every_job<Handler::none>,
                .batches_per_step = batches_between_steps,
                .first_schedule_step = in_every_job<0>,
                .steps_before_batch =
                    [](const Scenario& job) { return step_hook_of(job) == StepHook::on_step_begin; },
                .step_in_path = StepInPath::no},
      .package =
          Package{.title = "transformers", .newest = checked_release, .measured = std::vector<Version>()},
      .evidence = Evidence::run,
      .keys = {.own_code = std::monostate(),
               .values = HostKeys::of<Spec>(),
               .rows = keys(),
               .schedule = std::nullopt},
      .events = {.run = run,
                 .run_unprofiled = none_in_any_job,
                 .missing_keys = missing_keys,
                 .hook_order = hooks_of},
      .training = {.room_for_window = usual::step_calls,
                   .updates_early = in_every_job<false>,
                   .validation = none_in_any_job,
                   .checkpoint = none_in_any_job,
                   .resumes = Checkpoints::none,
                   .period = none_in_any_job},
      .log = {.step_noun = "step", .first_step = 1, .prints_steps = false, .has_epochs = false},
      .files = {.trace_path = none_in_any_job,
                .named_ranks = none_in_any_job,
                .exports = in_every_job<false>},
      .advice = Advice{.skip_validation = skip_evaluation,
                       .safe_profiler = "use profsim.transformers.ProfilerCallback, which takes the same "
                                        "arguments, in place of your callback"},
      .dialects = std::vector<Dialect>(),
      .read_options = read_options,
      .write_python = nullptr,
      .search = {.share = 1,
                 .weight = staged_weight,
                 .draw_profiler = usual::draw_any_profiler,
                 .each_job = nullptr},
      .repro = std::nullopt,
  };
}

}  // namespace profsim::hosts::transformers
