#include "world/construction.hpp"

#include <fmt/core.h>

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
  try {
    schedule = make_schedule(scenario);
  } catch (const std::invalid_argument& error) {
    const std::string cause = error.what();
    return stage.raise({JobError::invalid_schedule, "the schedule's " + cause,
                        "profiler.schedule." + cause.substr(0, cause.find(' '))});
  }
  if (upstream && spec.kind == ScheduleSpec::Kind::numbers && spec.warmup == 0) {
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
  if (scenario.host == Host::script && !stage.behaviour.has_start_and_stop) {
    return stage.raise(
        {JobError::unsupported_argument, "this release's profile has no start() or stop()", "stack.torch"});
  }
  return true;
}

/// Lightning drops what torch does not know, but two of its own arguments decide whether traces are written.
bool check_lightning_arguments(Stage& stage) {
  if (stage.scenario.trainer.accumulate_grad_batches > 1 && !stage.behaviour.steps_every_training_batch) {
    stage.tell<&Observer::gave_up>(Unknown{Unknown::Kind::not_modelled,
                                           "this release of Lightning steps the profiler by optimizer "
                                           "updates, which is not modelled with accumulation",
                                           "trainer.accumulate_grad_batches"});
    return false;
  }
  const ExtraArgument* nvtx = find_argument(stage.scenario, "emit_nvtx");
  const ExtraArgument* exports = find_argument(stage.scenario, "export_to_chrome");
  for (const ExtraArgument* argument : {nvtx, exports}) {
    if (argument == nullptr || argument->flag) continue;
    stage.tell<&Observer::gave_up>(Unknown{Unknown::Kind::missing_fact,
                                           "whether " + argument->name + " is true",
                                           "profiler.extra_arguments." + argument->name});
    return false;
  }
  if (nvtx == nullptr || !*nvtx->flag) return true;
  stage.tell<&Observer::gave_up>(Unknown{Unknown::Kind::not_modelled,
                                         "with emit_nvtx, Lightning ignores the schedule and leaves the "
                                         "capture to Nsight",
                                         "profiler.extra_arguments.emit_nvtx"});
  return false;
}

}  // namespace

bool construct_profiler(Stage& stage, const Scenario& scenario, Schedule& schedule) {
  if (scenario.compiled && !stage.behaviour.has_compile) {
    return stage.raise(
        {JobError::unsupported_argument, "this release has no torch.compile", "model.compiled"});
  }
  if (!uses_recorder(scenario)) return true;
  if (!construct_schedule(stage, scenario, schedule)) return false;
  if (scenario.profiler.policy == PolicyKind::safe) return true;
  return uses_lightning_wrapper(scenario) ? check_lightning_arguments(stage)
                                          : check_torch_arguments(stage, scenario);
}

}  // namespace profsim
