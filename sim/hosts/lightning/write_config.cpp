// Fixes, as lines of a LightningCLI or a Hydra config.
#include <fmt/core.h>

#include <algorithm>

#include "document/emit.hpp"
#include "document/overlay.hpp"
#include "hosts/lightning/config.hpp"
#include "hosts/python_changes.hpp"
#include "hosts/snippet.hpp"
#include "scenario/profiler_setup.hpp"
#include "scenario/values.hpp"

namespace profsim::hosts::lightning {
namespace {

Node output_arguments(const ProfilerSpec& spec) {
  Node arguments = Node::map();
  if (spec.dirpath) arguments.set("dirpath", Node::string(*spec.dirpath));
  if (spec.filename) arguments.set("filename", Node::string(*spec.filename));
  return arguments;
}

void add_switches(const ProfilerSpec& spec, Node& arguments) {
  for (const ExtraArgument& argument : spec.extra_arguments) {
    if (argument.flag && std::ranges::count(scheduled_profiler_switches, argument.name) > 0) {
      arguments.set(argument.name, Node::boolean(*argument.flag));
    }
  }
}

Node class_node(Style style, std::string_view path, Node arguments) {
  Node node = Node::map();
  node.set(style == Style::hydra ? "_target_" : "class_path", Node::string(path));
  if (style == Style::hydra) {
    overlay(node, std::move(arguments));
  } else {
    node.set("init_args", std::move(arguments));
  }
  return node;
}

Node scheduled_profiler_node(Style style, const Scenario& job) {
  Node arguments = output_arguments(job.profiler);
  const ScheduleOptions options = schedule_options(job).value_or(ScheduleOptions{});
  ScheduleSpec spec = to_spec(options);
  spec.repeat = options.repeat;  // its default is 1, where torch's is 0
  overlay(arguments, schedule_node(spec));
  add_switches(job.profiler, arguments);
  if (job.profiler.count_from_resume) arguments.set("count_from_resume", Node::boolean(true));
  if (effective_handler(job) == Handler::none) arguments.set("export_to_chrome", Node::boolean(false));
  return class_node(style, "profsim.lightning.ScheduledProfiler", std::move(arguments));
}

Node hydra_profiler_node(const Scenario& job) {
  Node arguments = output_arguments(job.profiler);
  add_switches(job.profiler, arguments);
  arguments.set("schedule",
                class_node(Style::hydra, "torch.profiler.schedule", schedule_node(job.profiler.schedule)));
  return class_node(Style::hydra, "lightning.pytorch.profilers.PyTorchProfiler", std::move(arguments));
}

}  // namespace

bool can_write(Style style, const Scenario& before, const Scenario& after) {
  const ProfilerSpec& old = before.profiler;
  const ProfilerSpec& spec = after.profiler;
  if (spec.policy == PolicyKind::safe) return true;
  if (old.schedule.kind == ScheduleSpec::Kind::not_callable) return false;
  return style == Style::hydra || (spec.schedule == old.schedule && spec.handler == old.handler);
}

std::string write_change(Style style, const Scenario& before, const Scenario& after) {
  Node trainer = changes_in("trainer", before, after);
  const ProfilerSpec& spec = after.profiler;
  if (spec.policy == PolicyKind::safe && spec != before.profiler) {
    trainer.set("profiler", scheduled_profiler_node(style, after));
  } else if (spec.schedule != before.profiler.schedule && spec.schedule.kind == ScheduleSpec::Kind::numbers) {
    trainer.set("profiler", hydra_profiler_node(after));
  } else if (spec.enabled != before.profiler.enabled || spec.kind != before.profiler.kind) {
    trainer.set("profiler", name_node(spec.kind));
  } else if (spec.record_module_names != before.profiler.record_module_names) {
    make_path(trainer, style == Style::hydra ? "profiler" : "profiler.init_args").kind = Node::Kind::map;
    make_path(trainer, style == Style::hydra ? "profiler" : "profiler.init_args")
        .set("record_module_names", Node::boolean(false));
  }
  std::string text = trainer.items.empty() ? "" : "trainer:\n" + to_config_yaml(trainer, 2);
  // An overlay would keep the old section's arguments.
  const std::size_t section = text.find("  profiler:\n");
  if (section != std::string::npos && spec.policy != before.profiler.policy && before.profiler.enabled) {
    text.insert(text.find('\n', section), "  # in place of the whole section");
  }
  return text;
}

std::string stock_profiler_in_hydra(const Scenario& job) {
  Node trainer = Node::map();
  trainer.set("profiler", hydra_profiler_node(job));
  return "trainer:\n" + to_config_yaml(trainer, 2);
}

std::string stock_profiler_in_cli(const Scenario& job) {
  Node arguments = output_arguments(job.profiler);
  add_switches(job.profiler, arguments);
  return fmt::format(
      "class CLI(LightningCLI):\n"
      "    def instantiate_trainer(self, **options):\n"
      "        schedule = torch.profiler.schedule({})\n"
      "        profiler = PyTorchProfiler({}{}schedule=schedule)\n"
      "        return super().instantiate_trainer(profiler=profiler, **options)\n"
      "# Launch with CLI(...), and take trainer.profiler out of the YAML.\n",
      joined(python::keywords(schedule_node(job.profiler.schedule))), joined(python::keywords(arguments)),
      arguments.items.empty() ? "" : ", ");
}

}  // namespace profsim::hosts::lightning
