#include "hosts/python_changes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "document/emit.hpp"
#include "scenario/values.hpp"

namespace profsim::python {
namespace {

std::string python_value(const Node& value) {
  if (value.is_null()) return "None";
  if (value.quoted || (value.text != "true" && value.text != "false")) return to_json(value);
  return value.text == "true" ? "True" : "False";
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

}  // namespace

Arguments keywords(const Node& map) {
  Arguments arguments;
  for (const Node& item : map.items) arguments.push_back(item.key + "=" + python_value(item));
  return arguments;
}

std::string changed_call(std::string_view callee, const Arguments& changes) {
  if (changes.empty()) return "";
  std::string text = fmt::format("{}(\n    ...,\n", callee);
  for (const std::string& change : changes)
    text += fmt::format("    {}{}\n", change, change.starts_with('#') ? "" : ",");
  return text + ")\n";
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

}  // namespace profsim::python
