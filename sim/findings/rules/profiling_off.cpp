#include <fmt/core.h>

#include "findings/rule.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::rules::profiling_off {
namespace {

std::string why_profiling_is_off(const Scenario& scenario) {
  if (scenario.profiler.enabled) return "this recipe has no profiler, whatever the config says";
  if (scenario.host == Host::script && scenario.script.empty()) return "no PyTorch profiler is made";
  switch (scenario.host) {
    case Host::lightning:
      return scenario.profiler.kind == ProfilerKind::pytorch
                 ? "trainer.profiler does not name the PyTorch profiler"
                 : fmt::format("the {} profiler only times Lightning's hooks", name(scenario.profiler.kind));
    case Host::torchtitan: return "enable_profiling is not true";
    case Host::megatron: return "it takes both --profile and --use-pytorch-profiler";
    default: return "profiler.enabled is not true";
  }
}

std::optional<Detection> detect(const Diagnosis& job) {
  if (job.result.unknown || job.result.failure || profiling_is_on(job.scenario)) return std::nullopt;
  return Detection{"profiling is off, so no trace is written: " + why_profiling_is_off(job.scenario),
                   "profiler.enabled"};
}

void turn_on(Scenario& scenario, const Result& /*result*/) {
  scenario.profiler.enabled = true;
  scenario.profiler.kind = ProfilerKind::pytorch;
}

Remedies remedies(const Diagnosis& job) {
  if (job.scenario.host == Host::script && job.scenario.script.empty()) return {};
  return {{"turn it on", turn_on}};
}

}  // namespace

extern const Rule rule{
    .since = 1,
    .level = Level::warning,
    .explanation =
        {.summary = "The config leaves the PyTorch profiler off, so the job writes no trace.",
         .cause = "Each trainer has its own switch. Megatron-LM needs both --profile and "
                  "--use-pytorch-profiler, Lightning's simple and advanced profilers only time hooks, and "
                  "torchtune's lora_dpo recipes have no profiler.",
         .fix = "Turn it on, or pass --ignore profiling-off for a config that is meant to run without it."},
    .detect = detect,
    .remedies = remedies,
    .hides_other_findings = true,
};

}  // namespace profsim::rules::profiling_off
