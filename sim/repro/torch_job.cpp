#include <fmt/core.h>

#include "repro/parts.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::repro {
namespace {

std::string step_text(std::int64_t every, std::string_view count) {
  if (every == 1) return "        profiler.step()\n";
  return fmt::format("        if {} % {} == 0:\n            profiler.step()\n", count, every);
}

std::string loop_text(const Scenario& scenario) {
  const LoopSpec& loop = loop_of(scenario);
  std::string text =
      loop.resume_step == 0 ? "" : fmt::format("    profiler.step_num = {}\n", loop.resume_step);
  text += fmt::format("    for index in range({}):\n", loop.steps.value_or(any_batch_count));
  if (loop.step_call == StepCall::before) text += step_text(loop.step_every, "index");
  if (const std::optional<BatchId>& stop = scenario.faults.stop_at) {
    text += fmt::format("        if run_batch(\"train\") == \"{}\":\n            break\n", stop->text());
  } else {
    text += "        run_batch(\"train\")\n";
  }
  if (loop.step_call == StepCall::after) text += step_text(loop.step_every, "(index + 1)");
  std::vector<Call> then = loop.then;
  if (ignores_exports(scenario)) std::erase(then, Call::export_chrome_trace);
  return text + call_text(then);
}

}  // namespace

bool ignores_exports(const Scenario& scenario) {
  return scenario.profiler.policy == PolicyKind::safe &&
         !safe_exports_work(scenario.profiler, script_of(scenario));
}

std::string torch_job(const Scenario& scenario, const Result& result) {
  if (runs_script(scenario)) return script_job(scenario, result);
  const Arguments arguments = profiler_arguments(scenario, result);
  return call_lines("with " + profile_class(scenario), arguments, " as profiler:") + loop_text(scenario);
}

}  // namespace profsim::repro
