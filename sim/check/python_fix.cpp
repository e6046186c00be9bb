#include "check/python_fix.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/emit.hpp"
#include "scenario/profiler_setup.hpp"
#include "scenario/scenario_tree.hpp"
#include "scenario/script_survey.hpp"

namespace profsim {
namespace {

using Arguments = std::vector<std::string>;

std::string python_value(const Node& value) {
  if (value.is_null()) return "None";
  if (value.quoted || (value.text != "true" && value.text != "false")) return to_json(value);
  return value.text == "true" ? "True" : "False";
}

std::string keyword(const Node& value) { return value.key + "=" + python_value(value); }

Arguments keywords(const Node& map) {
  Arguments arguments;
  for (const Node& item : map.items) arguments.push_back(keyword(item));
  return arguments;
}

/// A call in which "..." stands for the arguments that stay as they are.
std::string changed_call(std::string_view callee, const Arguments& changes) {
  if (changes.empty()) return "";
  std::string text = fmt::format("{}(\n    ...,\n", callee);
  for (const std::string& change : changes)
    text += fmt::format("    {}{}\n", change, change.starts_with('#') ? "" : ",");
  return text + ")\n";
}

std::string schedule_expression(const ScheduleSpec& spec) {
  if (spec.kind == ScheduleSpec::Kind::numbers)
    return fmt::format("torch.profiler.schedule({})", joined(keywords(schedule_node(spec))));
  if (spec.kind != ScheduleSpec::Kind::actions) return "None";
  Arguments actions;
  for (const Action action : spec.actions) actions.push_back(fmt::format("ProfilerAction.{}", name(action)));
  if (spec.action_counts.empty())
    return fmt::format("lambda step: [{}][step % {}]", joined(actions), actions.size());
  std::string text = "lambda step: ";
  std::int64_t end = 0;
  for (std::size_t index = 0; index + 1 < actions.size(); ++index)
    text += fmt::format("{} if step < {} else ", actions[index], end += spec.action_counts[index]);
  return text + actions.back();
}

Arguments profiler_changes(const ProfilerSpec& old, const ProfilerSpec& spec) {
  Arguments changes;
  if (spec.schedule != old.schedule) changes.push_back("schedule=" + schedule_expression(spec.schedule));
  if (spec.handler != old.handler)
    changes.emplace_back(R"(on_trace_ready=torch.profiler.tensorboard_trace_handler("traces"))");
  if (spec.acc_events != old.acc_events)
    changes.emplace_back(spec.acc_events ? "acc_events=True" : "# and no acc_events");
  if (spec.record_module_names != old.record_module_names) changes.emplace_back("record_module_names=False");
  for (const ExtraArgument& argument : spec.extra_arguments) {
    if (argument.flag == true && std::ranges::count(old.extra_arguments, argument) == 0)
      changes.push_back(argument.name + "=True");
  }
  for (const ExtraArgument& argument : old.extra_arguments) {
    if (std::ranges::count(spec.extra_arguments, argument.name, &ExtraArgument::name) == 0)
      changes.push_back("# and no " + argument.name);
  }
  return changes;
}

std::string scheduled_profiler_call(const Scenario& scenario) {
  const ScheduleOptions options = schedule_options(scenario).value_or(ScheduleOptions{});
  ScheduleSpec numbers = to_spec(options);
  numbers.repeat = options.repeat;  // its default is 1, where torch's is 0
  return fmt::format("profsim.lightning.ScheduledProfiler({}, {})",
                     to_json(Node::string(scenario.profiler.dirpath.value_or("traces"))),
                     joined(keywords(schedule_node(numbers))));
}

std::string trainer_fix(const Scenario& before, const Scenario& after) {
  const Node old_tree = scenario_tree(before);
  const Node new_tree = scenario_tree(after);
  const auto options = [](const Node& tree) {
    return tree.find("trainer") != nullptr ? *tree.find("trainer") : Node::map();
  };
  Arguments changes;
  const Arguments old_options = keywords(options(old_tree));
  for (const std::string& option : keywords(options(new_tree))) {
    if (std::ranges::count(old_options, option) == 0) changes.push_back(option);
  }
  for (const Node& option : options(old_tree).items) {
    if (new_tree.find_path("trainer." + option.key) == nullptr) changes.push_back("# and no " + option.key);
  }
  const ProfilerSpec& spec = after.profiler;
  if (spec.policy == PolicyKind::safe && spec != before.profiler) {
    changes.push_back("profiler=" + scheduled_profiler_call(after));
    return changed_call("Trainer", changes);
  }
  if (spec.kind != before.profiler.kind || spec.enabled != before.profiler.enabled)
    changes.push_back(fmt::format("profiler=\"{}\"", name(spec.kind)));
  return changed_call("PyTorchProfiler", profiler_changes(before.profiler, spec)) +
         changed_call("Trainer", changes);
}

std::string calls_fix(const Scenario& before, const Scenario& after, const std::string& variable) {
  if (before.script == after.script) return "";
  const ScriptSurvey old = survey_script(before);
  const ScriptSurvey cured = survey_script(after);
  const auto without = [](const Script& script, auto is_left_out) {
    return rewritten(script,
                     [&](const ScriptEntry& entry) { return is_left_out(entry) ? Script{} : Script{entry}; });
  };
  const auto differs_only_in = [&](auto test) {
    return without(before.script, test) == without(after.script, test);
  };
  if (differs_only_in([](const ScriptEntry& entry) { return entry.exports_trace(); }))
    return fmt::format("# Remove {}.export_chrome_trace(...): the handler writes the trace.\n", variable);
  if (differs_only_in([](const ScriptEntry& entry) { return entry.is(Call::step); }))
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

std::string python_fix(const Scenario& before, const Scenario& after, const std::string& variable) {
  if (before.script.empty()) return trainer_fix(before, after);
  return changed_call("torch.profiler.profile", profiler_changes(before.profiler, after.profiler)) +
         calls_fix(before, after, variable);
}

}  // namespace profsim
