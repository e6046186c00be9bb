#include "config/snippet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/draft.hpp"
#include "document/emit.hpp"
#include "document/overlay.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/profiler_setup.hpp"
#include "scenario/scenario_tree.hpp"

namespace profsim {
namespace {

/// One key a line, as people write configs.
std::string block_yaml(const Node& map, std::size_t indent = 0) {
  std::string text;
  for (const Node& item : map.items) {
    text += fmt::format("{:{}}{}:{}", "", indent, item.key,
                        item.is_map() ? "\n" + block_yaml(item, indent + 2) : " " + to_flow(item) + "\n");
  }
  return text;
}

/// The values of a section that are new or different.
Node changes_in(std::string_view section, const Scenario& before, const Scenario& after) {
  const Node old_tree = scenario_tree(before);
  const Node new_tree = scenario_tree(after);
  Node changes = Node::map();
  const Node* values = new_tree.find(section);
  for (const Node& item : values != nullptr ? values->items : std::vector<Node>{}) {
    const Node* old = child(old_tree.find(section), item.key);
    if (old == nullptr || to_flow(*old) != to_flow(item)) changes.push_back(item);
  }
  return changes;
}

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

Node class_node(Dialect dialect, std::string_view path, Node arguments) {
  Node node = Node::map();
  node.set(dialect == Dialect::hydra ? "_target_" : "class_path", Node::string(path));
  if (dialect == Dialect::hydra) {
    overlay(node, std::move(arguments));
  } else {
    node.set("init_args", std::move(arguments));
  }
  return node;
}

Node scheduled_profiler_node(Dialect dialect, const Scenario& scenario) {
  Node arguments = output_arguments(scenario.profiler);
  const ScheduleOptions options = schedule_options(scenario).value_or(ScheduleOptions{});
  ScheduleSpec spec = to_spec(options);
  spec.repeat = options.repeat;  // its default is 1, where torch's is 0
  overlay(arguments, schedule_node(spec));
  add_switches(scenario.profiler, arguments);
  return class_node(dialect, "profsim.lightning.ScheduledProfiler", std::move(arguments));
}

Node hydra_profiler_node(const Scenario& scenario) {
  Node arguments = output_arguments(scenario.profiler);
  add_switches(scenario.profiler, arguments);
  arguments.set("schedule", class_node(Dialect::hydra, "torch.profiler.schedule",
                                       schedule_node(scenario.profiler.schedule)));
  return class_node(Dialect::hydra, "lightning.pytorch.profilers.PyTorchProfiler", std::move(arguments));
}

std::string lightning_snippet(Dialect dialect, const Scenario& before, const Scenario& after) {
  Node trainer = changes_in("trainer", before, after);
  const ProfilerSpec& spec = after.profiler;
  if (spec.policy == PolicyKind::safe && spec != before.profiler) {
    trainer.set("profiler", scheduled_profiler_node(dialect, after));
  } else if (spec.schedule != before.profiler.schedule && spec.schedule.kind == ScheduleSpec::Kind::numbers) {
    trainer.set("profiler", hydra_profiler_node(after));
  } else if (spec.enabled != before.profiler.enabled || spec.kind != before.profiler.kind) {
    trainer.set("profiler", name_node(spec.kind));
  } else if (spec.record_module_names != before.profiler.record_module_names) {
    make_path(trainer, dialect == Dialect::hydra ? "profiler" : "profiler.init_args").kind = Node::Kind::map;
    make_path(trainer, dialect == Dialect::hydra ? "profiler" : "profiler.init_args")
        .set("record_module_names", Node::boolean(false));
  }
  std::string text = trainer.items.empty() ? "" : "trainer:\n" + block_yaml(trainer, 2);
  // An overlay would keep the old section's arguments.
  const std::size_t section = text.find("  profiler:\n");
  if (section != std::string::npos && spec.policy != before.profiler.policy && before.profiler.enabled) {
    text.insert(text.find('\n', section), "  # in place of the whole section");
  }
  return text;
}

std::string torchtitan_snippet(const Node& changes, bool turns_on, bool takes_flags) {
  std::string profiling = !turns_on     ? ""
                          : takes_flags ? "--profiler.enable_profiling\n"
                                        : "enable_profiling = true\n";
  std::string training;
  for (const Node& item : changes.items) {
    const bool is_length = item.key == "steps";
    (is_length ? training : profiling) +=
        takes_flags ? fmt::format("--{}.{} {}\n", is_length ? "training" : "profiler", item.key, item.text)
                    : fmt::format("{} = {}\n", item.key, item.text);
  }
  if (takes_flags) return profiling + training;
  return (profiling.empty() ? "" : "[profiling]\n" + profiling) +
         (training.empty() ? "" : "[training]\n" + training);
}

std::string megatron_snippet(const Node& changes, bool turns_on) {
  std::vector<std::string> flags;
  if (turns_on) flags.emplace_back("--profile --use-pytorch-profiler");
  for (const Node& item : changes.items) {
    flags.push_back(fmt::format("--{} {}", item.key, item.text));
    std::ranges::replace(flags.back(), '_', '-');
  }
  return flags.empty() ? "" : joined(flags, " ") + "\n";
}

std::string python_arguments(const Node& arguments) {
  std::vector<std::string> parts;
  for (const Node& item : arguments.items) {
    const bool is_switch = !item.quoted && (item.text == "true" || item.text == "false");
    parts.push_back(item.key + "=" + (!is_switch ? to_json(item) : item.text == "true" ? "True" : "False"));
  }
  return joined(parts);
}

}  // namespace

bool can_write(Dialect dialect, const Scenario& before, const Scenario& after) {
  const ProfilerSpec& old = before.profiler;
  const ProfilerSpec& spec = after.profiler;
  if (has_schedule_keys(after.host))
    return spec.handler == old.handler && (spec.schedule == old.schedule || host_can_express(after));
  if (dialect == Dialect::scenario || spec.policy == PolicyKind::safe) return true;
  if (old.schedule.kind == ScheduleSpec::Kind::not_callable) return false;
  return dialect == Dialect::hydra || (spec.schedule == old.schedule && spec.handler == old.handler);
}

std::string config_snippet(Dialect dialect, const Scenario& before, const Scenario& after) {
  if (dialect == Dialect::scenario) return "";
  if (after.host == Host::lightning) return lightning_snippet(dialect, before, after);
  if (!has_schedule_keys(after.host)) return "";
  Node changes = changes_in(name(after.host), before, after);
  const bool turns_on = after.profiler.enabled && !before.profiler.enabled;
  if (after.host == Host::torchtitan)
    return torchtitan_snippet(changes, turns_on, behaviour_of(after.stack).torchtitan_has_repeat);
  if (after.host == Host::megatron) return megatron_snippet(changes, turns_on);
  if (turns_on) changes.set("enabled", Node::boolean(true));
  return changes.items.empty() ? "" : "profiler:\n" + block_yaml(changes, 2);
}

std::string schedule_snippet(Dialect dialect, const Scenario& before, const Scenario& after) {
  const ProfilerSpec& spec = after.profiler;
  if (dialect != Dialect::scenario) {
    // With no schedule to compare with, every one of its keys is written.
    Scenario unscheduled = before;
    unscheduled.profiler.schedule = {};
    return config_snippet(dialect, unscheduled, after);
  }
  Node tree = Node::map();
  Node profiler = changes_in("profiler", before, after);
  if (std::optional<Node> keys = keys_for_schedule(after.host, spec.schedule)) {
    tree.set(name(after.host), std::move(*keys));
  } else {
    profiler.set("schedule", schedule_node(spec.schedule));
  }
  if (spec.enabled != before.profiler.enabled) profiler.set("enabled", Node::boolean(true));
  if (!profiler.items.empty()) tree.set("profiler", std::move(profiler));
  return to_yaml(tree);
}

std::string stock_profiler_snippet(Dialect dialect, const Scenario& scenario) {
  if (dialect == Dialect::hydra) {
    Node trainer = Node::map();
    trainer.set("profiler", hydra_profiler_node(scenario));
    return "trainer:\n" + block_yaml(trainer, 2);
  }
  Node arguments = output_arguments(scenario.profiler);
  add_switches(scenario.profiler, arguments);
  return fmt::format(
      "class CLI(LightningCLI):\n"
      "    def instantiate_trainer(self, **options):\n"
      "        schedule = torch.profiler.schedule({})\n"
      "        profiler = PyTorchProfiler({}{}schedule=schedule)\n"
      "        return super().instantiate_trainer(profiler=profiler, **options)\n"
      "# Launch with CLI(...), and take trainer.profiler out of the YAML.\n",
      python_arguments(schedule_node(scenario.profiler.schedule)), python_arguments(arguments),
      arguments.items.empty() ? "" : ", ");
}

}  // namespace profsim
