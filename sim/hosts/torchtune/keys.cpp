#include "hosts/torchtune/torchtune.hpp"
#include "scenario/shared_keys.hpp"
#include "scenario/typed_key.hpp"

namespace profsim::hosts::torchtune {
namespace {

ScheduleSpec schedule_of(const ScheduleValues& values) {
  return {ScheduleSpec::Kind::numbers, *values["wait_steps"], *values["warmup_steps"],
          *values["active_steps"], values["num_cycles"]};
}

/// The last two are not modelled.
void draw_recipe(Drawing& drawing) {
  spec_of(drawing.job).recipe =
      static_cast<Recipe>(drawing.between(0, static_cast<int>(Recipe::lora_dpo_distributed)));
}

void draw_resume(Drawing& drawing) {
  drawing.job.resume_epoch = drawing.between(1, *spec_of(drawing.job).epochs);
}

Keys rows() {
  return {
      key<&Spec::recipe>("torchtune.recipe", "The recipe, which decides how often the profiler steps.",
                         {.absent_means = "unknown", .fuzz = {.odds = Odds::always, .draw = draw_recipe}}),
      key<&Spec::epochs>("torchtune.epochs", "The epochs of the whole run. The schedule runs on across them.",
                         {.least = 0, .absent_means = "unknown", .fuzz = {.odds = Odds::always, .most = 3}}),
      key<&Spec::gradient_accumulation_steps>("torchtune.gradient_accumulation_steps",
                                              "The batches in an optimizer step.",
                                              {.least = 1, .fuzz = {.odds = Odds::always, .most = 3}}),
      key<&Spec::max_steps_per_epoch>(
          "torchtune.max_steps_per_epoch", "An epoch ends after this many optimizer steps.",
          {.least = 1, .absent_means = "null", .fuzz = {.odds = Odds::often, .per_size = 3}}),
      key<&Spec::output_dir>("torchtune.output_dir", "The folder of traces."),
      shared_keys::data(Phase::train).drawn({.odds = Odds::always, .per_size = 6}),
      shared_keys::data(Phase::val),
      shared_keys::data(Phase::test),
      shared_keys::data(Phase::predict),
      shared_keys::train_unsized(),
      shared_keys::resume_epoch().drawn({.odds = Odds::often, .draw = draw_resume}),
      shared_keys::validate_every(),
  };
}

}  // namespace

ScheduleKeys schedule_keys() {
  return {
      .rows =
          std::vector<ScheduleKey>{
              {"wait_steps", "The schedule's `wait`.", 5, number_in<&ScheduleSpec::wait>},
              {"warmup_steps", "The schedule's `warmup`.", 5, number_in<&ScheduleSpec::warmup>},
              {"active_steps", "The schedule's `active`.", 2, number_in<&ScheduleSpec::active>},
              {"num_cycles", "The schedule's `repeat`.", 1, number_in<&ScheduleSpec::repeat>},
          },
      .schedule = schedule_of,
      .blame = {.wait = "wait_steps",
                .warmup = "warmup_steps",
                .active = "active_steps",
                .repeat = "num_cycles"},
      .missing_from_release = none_in_any_job,
  };
}

HostKeyTable keys() {
  return {.own_code = std::monostate(),
          .values = HostKeys::of<Spec>(),
          .rows = rows(),
          .schedule = schedule_keys()};
}

}  // namespace profsim::hosts::torchtune
