// The user's own loop inside `with accelerator.profile()`.
#include <fmt/format.h>

#include "document/spelling.hpp"
#include "hosts/own_loop.hpp"
#include "hosts/usual.hpp"
#include "readers/names.hpp"
#include "scenario/shared_keys.hpp"
#include "scenario/typed_key.hpp"
#include "world/period_skipper.hpp"

namespace profsim::hosts::accelerate {
namespace {

constexpr Version checked_release{1, 13, 0};

struct Spec {
  std::optional<std::string> output_trace_dir;
  std::int64_t blocks = 1;

  bool operator==(const Spec&) const = default;
};

const Spec& spec_of(const Scenario& job) { return job.host_keys.as<Spec>(); }

Keys keys() {
  return shared_keys::loop() +
         Keys{
             key<&Spec::output_trace_dir>("accelerate.output_trace_dir",
                                          "Where a block that ends well exports its last recording.",
                                          {.fuzz = {.odds = Odds::often}}),
             key<&Spec::blocks>("accelerate.blocks",
                                "How many times the `with` block runs, each with a new profiler.",
                                {.least = 1, .fuzz = {.odds = Odds::often, .most = 3}}),
         };
}

/// The keywords of a call of `ProfileKwargs`.
void read_options(const Node& options, Draft& draft) {
  constexpr auto fields =
      words("activities", "schedule_option", "on_trace_ready", "record_shapes", "profile_memory",
            "with_stack", "with_flops", "with_modules", "output_trace_dir");
  const bool is_checked = draft.pinned_release("accelerate").value_or(checked_release) <= checked_release;
  for (const Node& option : options.items) {
    if (is_among(option.key, fields)) continue;
    const std::string cause = fmt::format("ProfileKwargs takes no argument {}; {}", in_quotes(option.key),
                                          suggest_word(option.key, fields));
    is_checked&& option.tag != conditional_tag ? draft.refuse(JobError::unsupported_argument, cause, option)
                                               : draft.cannot_tell(cause, &option);
  }
}

void run(const Scenario& job, World& world) {
  const Spec& spec = spec_of(job);
  repeat_rounds(world, 0, spec.blocks, [&](std::int64_t block) {
    if (block > 0) world.apply(event::NewProfile{});
    usual::run_block(job, world);
    if (spec.output_trace_dir) world.apply(event::ExportToFixedPath{});
  });
  usual::run_later_calls(job, world);
}

std::int64_t steps_in_block(const Scenario& job, const Result& result) {
  return usual::step_calls(job, result) / spec_of(job).blocks;
}

std::string trace_path(const Scenario& job, const Trace& /*trace*/) {
  const std::optional<std::string>& folder = spec_of(job).output_trace_dir;
  return folder && usual::names_files(job) ? usual::in_folder(*folder, "profile_<rank>.json") : "";
}

bool exports(const Scenario& job) { return spec_of(job).output_trace_dir.has_value(); }

Reason why_nothing_is_written(const Scenario& /*job*/, const Result& result) {
  if (result.trace_count == 0 || !result.never_written) return {};
  return {"Accelerate exports only the last recording, and the next cycle's warm-up has replaced it",
          "profiler.schedule"};
}

Reason why_trace_is_overwritten(const Scenario& job, const Result& /*result*/) {
  return {spec_of(job).blocks > 1 ? "every block is exported to one path" : ""};
}

void drop_export(Scenario& job, const Result& /*result*/) {
  job.host_keys.as<Spec>().output_trace_dir.reset();
}

}  // namespace

Host host() {
  return {
      .model = usual::loop_model("accelerate"),
      .package =
          Package{.title = "accelerate", .newest = checked_release, .measured = std::vector<Version>()},
      .evidence = Evidence::run,
      .keys = {.own_code = LoopSpec{},
               .values = HostKeys::of<Spec>(),
               .rows = keys(),
               .schedule = std::nullopt},
      .events = {.run = run,
                 .run_unprofiled = none_in_any_job,
                 .missing_keys = none_in_any_job,
                 .hook_order = nullptr},
      .training = {.room_for_window = steps_in_block,
                   .updates_early = in_every_job<false>,
                   .validation = usual::uncounted_validation,
                   .checkpoint = none_in_any_job,
                   .resumes = Checkpoints::none,
                   .period = none_in_any_job},
      .log = {.step_noun = "step", .first_step = 0, .prints_steps = false, .has_epochs = true},
      .files = {.trace_path = trace_path, .named_ranks = none_in_any_job, .exports = exports},
      .advice = Advice{.why_nothing_is_written = why_nothing_is_written,
                       .why_trace_is_overwritten = why_trace_is_overwritten,
                       .skip_validation = usual::skip_loop_validation,
                       .drop_export = drop_export},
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

}  // namespace profsim::hosts::accelerate
