#include "world/construction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "document/spelling.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim {
namespace {

bool refuse_argument(Stage& stage, std::string_view function, std::string_view argument, std::string key) {
  return stage.raise({JobError::unsupported_argument,
                      fmt::format("{}() takes no argument {} in torch {}", function, in_quotes(argument),
                                  stage.scenario.stack.torch.text()),
                      std::move(key)});
}

std::string_view what_yaml_passes(NotCallable form) {
  switch (form) {
    case NotCallable::name: return "the function's name, as a string";
    case NotCallable::function: return "a map that names torch.profiler.schedule, which nothing calls";
    case NotCallable::wrapper: return "a map that names a class, which nothing builds";
    case NotCallable::map: break;
  }
  return "a plain map of numbers";
}

/// A reader leaves a default in place of a value that it could not settle.
bool may_lack_schedule_numbers(const Scenario& scenario) {
  return std::ranges::any_of(scenario.gaps, [](const Gap& gap) {
    return std::ranges::none_of(words("data.", "trainer.", "resume_", "callbacks"),
                                [&gap](std::string_view other) { return gap.key.starts_with(other); });
  });
}

bool construct_schedule(Stage& stage, const Scenario& scenario, Schedule& schedule) {
  const ScheduleSpec& spec = scenario.profiler.schedule;
  const bool upstream = scenario.profiler.policy == PolicyKind::upstream;
  if (spec.kind == ScheduleSpec::Kind::not_callable) {
    return stage.raise(
        {JobError::schedule_not_callable,
         fmt::format("the schedule should be a callable, but it is {}", what_yaml_passes(spec.form)),
         "profiler.schedule"});
  }
  if (upstream && spec.skip_first && !stage.behaviour.has_skip_first) {
    return refuse_argument(stage, "schedule", "skip_first", "profiler.schedule.skip_first");
  }
  if (upstream && spec.skip_first_wait && !stage.behaviour.has_skip_first_wait) {
    return refuse_argument(stage, "schedule", "skip_first_wait", "profiler.schedule.skip_first_wait");
  }
  if (may_lack_schedule_numbers(scenario)) return true;
  try {
    schedule = make_schedule(scenario);
  } catch (const std::invalid_argument& error) {
    const std::string cause = error.what();
    return stage.raise({JobError::invalid_schedule, "the schedule's " + cause,
                        "profiler.schedule." + cause.substr(0, cause.find(' '))});
  }
  // A program makes its schedule with PyTorch's function, whichever profiler takes it.
  const bool made_by_torch = upstream || makes_objects(script_of(stage.scenario));
  if (made_by_torch && spec.kind == ScheduleSpec::Kind::numbers && spec.warmup == 0) {
    stage.tell<&Observer::warned>(StackWarning::no_warmup);
  }
  return true;
}

bool check_torch_arguments(Stage& stage, const Scenario& scenario) {
  if (scenario.profiler.acc_events && !stage.behaviour.has_acc_events) {
    return refuse_argument(stage, "profile", "acc_events", "profiler.acc_events");
  }
  for (const ExtraArgument& argument : scenario.profiler.extra_arguments) {
    if (torch_accepts(scenario.stack, argument.name)) continue;
    return refuse_argument(stage, "profile", argument.name, "profiler.extra_arguments." + argument.name);
  }
  if (runs_script(scenario) && !stage.behaviour.has_start_and_stop) {
    return stage.raise(
        {JobError::unsupported_argument, "this release's profile has no start() or stop()", "stack.torch"});
  }
  return true;
}

bool construct_safe(Stage& stage, const Scenario& scenario) {
  const ExtraArgument* nvtx = find_argument(scenario, "emit_nvtx");
  if (nvtx == nullptr || nvtx->flag == false) return true;
  return stage.give_up({Unknown::Kind::not_modelled,
                        "with emit_nvtx, the capture of each window is left to Nsight",
                        "profiler.extra_arguments.emit_nvtx"});
}

bool construct_wrapper(Stage& stage, const Scenario& scenario) {
  stage.wrapper = scenario.host->wrapper(scenario);
  return !stage.wrapper.obstacle || stage.give_up(*stage.wrapper.obstacle);
}

}  // namespace

bool construct_profiler(Stage& stage, const Scenario& scenario, Schedule& schedule) {
  if (scenario.compiled && !stage.behaviour.has_compile) {
    return stage.raise(
        {JobError::unsupported_argument, "this release has no torch.compile", "model.compiled"});
  }
  if (!uses_recorder(scenario)) return true;
  if (!construct_schedule(stage, scenario, schedule)) return false;
  if (scenario.profiler.policy == PolicyKind::safe) return construct_safe(stage, scenario);
  return uses_lightning_wrapper(scenario) ? construct_wrapper(stage, scenario)
                                          : check_torch_arguments(stage, scenario);
}

}  // namespace profsim
