#include "check/python_fix.hpp"

#include <fmt/core.h>

#include "hosts/python_changes.hpp"
#include "hosts/registry.hpp"
#include "scenario/script_survey.hpp"

namespace profsim {
namespace {

std::string calls_fix(const Scenario& before, const Scenario& after, const std::string& variable,
                      const std::string& step_hook) {
  if (script_of(before) == script_of(after)) return "";
  const ScriptSurvey old = survey_script(before);
  const ScriptSurvey cured = survey_script(after);
  const auto without = [](const Script& script, auto is_left_out) {
    return rewritten(script,
                     [&](const ScriptEntry& entry) { return is_left_out(entry) ? Script{} : Script{entry}; });
  };
  const auto differs_only_in = [&](auto test) {
    return without(script_of(before), test) == without(script_of(after), test);
  };
  if (differs_only_in([](const ScriptEntry& entry) { return entry.exports_trace(); }))
    return fmt::format("# Remove {}.export_chrome_trace(...): the handler writes the trace.\n", variable);
  const bool moves_steps = differs_only_in([](const ScriptEntry& entry) { return entry.is(Call::step); });
  if (moves_steps && !step_hook.empty()) {
    return fmt::format(
        "# In a callback that the trainer is given:\ndef {}(self, *args, **kwargs):\n    {}.step()\n",
        step_hook, variable);
  }
  if (moves_steps)
    return fmt::format("{}.step()  # as the last line of each batch{}\n", variable,
                       old.steps ? ", and nowhere else" : "");
  if (differs_only_in([](const ScriptEntry& entry) {
        return entry.stops() || entry.is(script::Word::exit) || entry.as<script::Use>() != nullptr;
      }))
    return fmt::format("{}.stop()  # after the last batch\n", variable);
  if (!before.profilers.empty() && cured.round_count == old.round_count && cured.steps == old.steps)
    return "with torch.profiler.record_function(\"detail\"):  # in place of this profiler\n    ...\n";
  std::string text = fmt::format(
      "with torch.profiler.profile(...) as {0}:  # once, around the whole loop\n    for batch in batches:\n  "
      "      ...\n        {0}.step()\n",
      variable);
  if (cured.exports_trace) return text + fmt::format("{}.export_chrome_trace(...)\n", variable);
  return cured.reads_results ? text + fmt::format("print({}.key_averages().table())\n", variable) : text;
}

}  // namespace

std::string python_fix(const Scenario& before, const Scenario& after, const std::string& variable,
                       const std::string& step_hook) {
  if (const auto write = host_of(before).write_python; write != nullptr) return write(before, after);
  return python::changed_call("torch.profiler.profile",
                              python::profiler_changes(before.profiler, after.profiler)) +
         calls_fix(before, after, variable, step_hook);
}

}  // namespace profsim
