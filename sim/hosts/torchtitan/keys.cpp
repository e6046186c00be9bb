#include "hosts/torchtitan/torchtitan.hpp"
#include "scenario/shared_keys.hpp"
#include "scenario/typed_key.hpp"

namespace profsim::hosts::torchtitan {
namespace {

// The first release has these built in.
constexpr std::int64_t usual_warmup = 3;
constexpr std::int64_t usual_active = 1;

ScheduleSpec schedule_of(const ScheduleValues& values) {
  const std::int64_t warmup = *values["profiler_warmup"];
  const std::int64_t active = *values["profiler_active"];
  return {ScheduleSpec::Kind::numbers,
          *values["profile_freq"] - warmup - active,
          warmup,
          active,
          values["profiler_repeat"],
          values["profiler_skip_first"],
          values["profiler_skip_first_wait"]};
}

Keys rows() {
  return {
      key<&Spec::steps>("torchtitan.steps", "The steps that the whole run trains for.",
                        {.least = 0, .fuzz = {.odds = Odds::always, .per_size = 6}}),
      key<&Spec::dump_folder>("torchtitan.dump_folder", "The folder of all output."),
      key<&Spec::save_traces_folder>("torchtitan.save_traces_folder", "The folder of traces, inside that."),
      shared_keys::resume_step().drawn({.odds = Odds::often, .per_size = 4}),
      shared_keys::validate_every(),
  };
}

}  // namespace

ScheduleKeys schedule_keys() {
  return {
      .rows =
          std::vector<ScheduleKey>{
              {"profile_freq", "The steps in a cycle, whose window comes last.", 10,
               [](const ScheduleSpec& spec) { return std::optional(spec.wait + spec.warmup + spec.active); }},
              {"profiler_warmup", "The steps of warm-up; fixed before 0.2.0.", usual_warmup,
               number_in<&ScheduleSpec::warmup>},
              {"profiler_active", "The steps in a window; fixed before 0.2.0.", usual_active,
               number_in<&ScheduleSpec::active>},
              {"profiler_repeat", "From 0.3.0: the cycles. With none, it repeats for the whole run.",
               std::nullopt, number_in<&ScheduleSpec::repeat>},
              {"profiler_skip_first", "From 0.3.0: the steps before the first cycle.", std::nullopt,
               number_in<&ScheduleSpec::skip_first>},
              {"profiler_skip_first_wait", "From 0.3.0: unless 0, the first cycle does not wait.",
               std::nullopt, number_in<&ScheduleSpec::skip_first_wait>},
          },
      .schedule = schedule_of,
      .blame = {.wait = "profile_freq",
                .warmup = "profiler_warmup",
                .active = "profiler_active",
                .repeat = "profile_freq"},
      .missing_from_release = missing_from_release,
  };
}

HostKeyTable keys() {
  return {.own_code = std::monostate(),
          .values = HostKeys::of<Spec>(),
          .rows = rows(),
          .schedule = schedule_keys()};
}

std::string_view missing_from_release(const Scenario& job) {
  const ScheduleSpec& spec = job.profiler.schedule;
  if (spec.kind != ScheduleSpec::Kind::numbers) return "";
  const Behaviour behaviour{job.stack.host};
  if (!behaviour.sizes_window && spec.warmup != usual_warmup) return "profiler_warmup";
  if (!behaviour.sizes_window && spec.active != usual_active) return "profiler_active";
  if (behaviour.has_repeat) return "";
  if (spec.repeat) return "profiler_repeat";
  if (spec.skip_first) return "profiler_skip_first";
  return spec.skip_first_wait ? "profiler_skip_first_wait" : "";
}

}  // namespace profsim::hosts::torchtitan
