#include <fmt/format.h>

#include "repro/parts.hpp"
#include "scenario/profiler_setup.hpp"
#include "scenario/script_survey.hpp"

namespace profsim::repro {
namespace {

std::string step_text(std::int64_t every, std::string_view count) {
  if (every == 1) return "        profiler.step()\n";
  return fmt::format("        if {} % {} == 0:\n            profiler.step()\n", count, every);
}

std::string validation_text(const Scenario& scenario, std::string_view condition) {
  const LoopSpec& loop = loop_of(scenario);
  if (loop.val_steps == 0) return "";
  const auto set_phase = [&scenario](Phase phase) {
    return profiler_model(scenario).counting.follows_phases
               ? fmt::format("            profiler.set_phase(\"{}\")\n", name(phase))
               : "";
  };
  std::string text = fmt::format("        if {}:\n{}", condition, set_phase(Phase::val));
  text +=
      fmt::format("            for _ in range({}):\n                run_batch(\"val\")\n", loop.val_steps);
  return text + (loop.val_step_call ? "                profiler.step()\n" : "") + set_phase(Phase::train);
}

/// Whether the batch ends an optimizer step whose number `validate_every` divides.
std::string validation_is_due(const Scenario& scenario, std::int64_t batch_count) {
  const LoopSpec& loop = loop_of(scenario);
  const std::string earlier =
      loop.epochs > 1 ? fmt::format(" + epoch * {}", batch_count / loop.accumulation) : "";
  return fmt::format("(index + 1) % {0} == 0 and ({1}{2} + (index + 1) // {0}) % {3} == 0", loop.accumulation,
                     loop_resume_step(scenario), earlier, scenario.validate_every);
}

std::string loop_text(const Scenario& scenario) {
  const LoopSpec& loop = loop_of(scenario);
  const std::int64_t batch_count = loop.steps.value_or(any_batch_count);
  const std::int64_t resume_step = loop_resume_step(scenario);
  const std::optional<BatchId>& stop = scenario.faults.stop_at;
  std::string text = resume_step == 0 ? "" : fmt::format("    profiler.step_num = {}\n", resume_step);
  text += loop.epochs > 1 ? fmt::format("    for epoch, index in itertools.product(range({}), range({})):\n",
                                        loop.epochs, batch_count)
                          : fmt::format("    for index in range({}):\n", batch_count);
  if (loop.step_call == StepCall::before) text += step_text(loop.step_every, "index");
  text += stop ? "        batch = run_batch(\"train\")\n" : "        run_batch(\"train\")\n";
  if (scenario.validate_every > 0)
    text += validation_text(scenario, validation_is_due(scenario, batch_count));
  if (stop) text += fmt::format("        if batch == \"{}\":\n            break\n", stop->text());
  if (loop.step_call == StepCall::after) text += step_text(loop.step_every, "(index + 1)");
  if (scenario.validate_every == 0)
    text += validation_text(scenario, fmt::format("index == {}", batch_count - 1));
  std::vector<Call> then = loop.then;
  if (ignores_exports(scenario)) std::erase(then, Call::export_chrome_trace);
  return text + call_text(then);
}

}  // namespace

bool ignores_exports(const Scenario& scenario) {
  return uses_drop_in(scenario) && !scenario.profiler.on_trace_ready && !survey_script(scenario).creates;
}

std::string torch_job(const Scenario& scenario, const Result& result) {
  if (runs_script(scenario)) return script_job(scenario, result);
  const Arguments arguments = profiler_arguments(scenario, result);
  return call_lines("with " + profile_class(scenario), arguments, " as profiler:") + loop_text(scenario);
}

}  // namespace profsim::repro
