// Fixes, as changes to the arguments of a Trainer and its profiler.
#include "hosts/changes.hpp"
#include "hosts/lightning/lightning.hpp"
#include "hosts/python_changes.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::hosts::lightning {
namespace {

/// ScheduledProfiler takes a schedule as PyTorchProfiler does, or else its numbers.
Node scheduled_profiler_arguments(const Scenario& before, const Scenario& after, python::Edits& edits) {
  Node arguments = edits.profiler_arguments(before, after);
  if (arguments.find("schedule") != nullptr) {
    arguments.set("schedule", Node());
    ScheduleSpec numbers = after.profiler.schedule;
    numbers.repeat = numbers.repeat.value_or(0);  // its default is 1, where torch's is 0
    for (const Node& number : schedule_node(numbers).items)
      arguments.set(number.key, python::expression(number));
  }
  if (after.profiler.count_from_resume) arguments.set("count_from_resume", Node::string("True"));
  return arguments;
}

}  // namespace

void write_python(const Scenario& before, const Scenario& after, python::Edits& edits) {
  const ProfilerSpec& old = before.profiler;
  const ProfilerSpec& spec = after.profiler;
  const bool changes_kind = spec.kind != old.kind || turns_on(before, after);
  ProfilerSpec plain = old;
  plain.kind = spec.kind;
  plain.enabled = spec.enabled;
  if (changes_kind && spec == plain) {
    Node options = Node::map();
    options.set("profiler", python::expression(name_node(spec.kind)));
    edits.set_arguments("trainer", std::move(options));
  } else if (spec != old) {
    const bool is_safe = uses_drop_in(after);
    Node& order = edits.set_arguments("profiler", is_safe ? scheduled_profiler_arguments(before, after, edits)
                                                          : edits.profiler_arguments(before, after));
    // For a Trainer that names its profiler, or has another.
    order.set("class", Node::string(is_safe ? "profsim.lightning.ScheduledProfiler"
                                            : "lightning.pytorch.profilers.PyTorchProfiler"));
    order.set("changes_class", Node::boolean(changes_kind || spec.policy != old.policy));
  }
}

}  // namespace profsim::hosts::lightning
