// Fixes, as changes to the arguments of a Trainer and its profiler.
#include <fmt/core.h>

#include <algorithm>

#include "document/emit.hpp"
#include "hosts/lightning/lightning.hpp"
#include "hosts/python_changes.hpp"
#include "hosts/scenario_tree.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::hosts::lightning {
namespace {

using python::changed_call;
using python::keywords;

std::string scheduled_profiler_call(const Scenario& scenario) {
  const ScheduleOptions options = schedule_options(scenario).value_or(ScheduleOptions{});
  ScheduleSpec numbers = to_spec(options);
  numbers.repeat = options.repeat;  // its default is 1, where torch's is 0
  return fmt::format("profsim.lightning.ScheduledProfiler({}, {}{})",
                     to_json(Node::string(scenario.profiler.dirpath.value_or("traces"))),
                     joined(keywords(schedule_node(numbers))),
                     scenario.profiler.count_from_resume ? ", count_from_resume=True" : "");
}

}  // namespace

std::string write_python(const Scenario& before, const Scenario& after) {
  const Node old_tree = scenario_tree(before);
  const Node new_tree = scenario_tree(after);
  const auto options = [](const Node& tree) {
    return tree.find("trainer") != nullptr ? *tree.find("trainer") : Node::map();
  };
  python::Arguments changes;
  const python::Arguments old_options = keywords(options(old_tree));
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
  return changed_call("PyTorchProfiler", python::profiler_changes(before.profiler, spec)) +
         changed_call("Trainer", changes);
}

}  // namespace profsim::hosts::lightning
