#include <fmt/core.h>

#include "scenario/fields.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/host_sections.hpp"
#include "scenario/scenario_tree.hpp"
#include "scenario/script_tree.hpp"

namespace profsim {
namespace {

template <class Choice>
Node names_node(const std::vector<Choice>& choices) {
  return list_of(choices, name_node<Choice>);
}

Node batch_node(const BatchId& batch) { return Node::string(batch.text()); }

Node profiler_node(const ProfilerSpec& spec) {
  const ProfilerSpec standard;
  Node node = Node::map();
  put(node, "policy", spec.policy, standard.policy, name_node<PolicyKind>);
  put(node, "kind", spec.kind, standard.kind, name_node<ProfilerKind>);
  put(node, "schedule", spec.schedule, standard.schedule, schedule_node);
  put(node, "handler", spec.handler, standard.handler, name_node<Handler>);
  if (spec.handler_calls) node.set("handler", script_node(*spec.handler_calls));
  Node unread = Node::list();
  if (spec.schedule_unread) unread.push_back(Node::string("schedule"));
  if (spec.handler_unread) unread.push_back(Node::string("handler"));
  put_section(node, "unread", std::move(unread));
  put(node, "acc_events", spec.acc_events, Node::boolean);
  put(node, "record_module_names", spec.record_module_names, standard.record_module_names, Node::boolean);
  put(node, "enabled", spec.enabled, standard.enabled, Node::boolean);
  put(node, "dirpath", spec.dirpath, Node::string);
  put(node, "filename", spec.filename, Node::string);
  Node arguments = Node::map();
  for (const ExtraArgument& argument : spec.extra_arguments) {
    Node& value = arguments.items.emplace_back(argument.flag     ? Node::boolean(*argument.flag)
                                               : argument.number ? Node::number(*argument.number)
                                                                 : Node::string("given"));
    value.key = argument.name;
  }
  put_section(node, "extra_arguments", std::move(arguments));
  return node;
}

Node stretches_node(const ScheduleSpec& spec) {
  Node stretches = Node::list();
  for (std::size_t index = 0; index < spec.actions.size(); ++index) {
    stretches.push_back({.kind = Node::Kind::list,
                         .items = {name_node(spec.actions[index]), Node::number(spec.action_counts[index])}});
  }
  return stretches;
}

Node loop_node(const LoopSpec& spec) {
  const LoopSpec standard;
  Node node = Node::map();
  put(node, "steps", spec.steps, Node::number);
  put(node, "step_call", spec.step_call, standard.step_call, name_node<StepCall>);
  put(node, "step_every", spec.step_every, standard.step_every, Node::number);
  put(node, "resume_step", spec.resume_step, standard.resume_step, Node::number);
  put_section(node, "then", names_node(spec.then));
  return node;
}

Node trainer_node(const TrainerSpec& spec) {
  const TrainerSpec standard;
  Node node = Node::map();
  put(node, "max_epochs", spec.max_epochs, Node::number);
  put(node, "max_steps", spec.max_steps, standard.max_steps, Node::number);
  put(node, "num_sanity_val_steps", spec.num_sanity_val_steps, standard.num_sanity_val_steps, Node::number);
  for (const Phase phase : data_phases) {
    put(node, fmt::format("limit_{}_batches", name(phase)), spec.limit_batches[phase], to_node);
  }
  put(node, "val_check_interval", spec.val_check_interval, to_node);
  put(node, "check_val_every_n_epoch", spec.check_val_every_n_epoch, standard.check_val_every_n_epoch,
      [](const std::optional<std::int64_t>& every) { return every ? Node::number(*every) : Node(); });
  put(node, "accumulate_grad_batches", spec.accumulate_grad_batches, standard.accumulate_grad_batches,
      Node::number);
  put(node, "fast_dev_run", spec.fast_dev_run, standard.fast_dev_run, Node::number);
  return node;
}

Node loaders_node(const Loaders& loaders) {
  if (loaders.kind == Loaders::Kind::unknown) return Node::string("unknown");
  const auto& counts = loaders.batch_counts;
  return counts.size() == 1 ? Node::number(counts.front()) : list_of(counts, Node::number);
}

}  // namespace

Node schedule_node(const ScheduleSpec& spec) {
  Node node = Node::map();
  switch (spec.kind) {
    case ScheduleSpec::Kind::not_passed: return Node::string("default");
    case ScheduleSpec::Kind::none: return Node::string("none");
    case ScheduleSpec::Kind::actions:
      if (spec.action_counts.empty()) {
        node.set("actions", names_node(spec.actions));
      } else {
        node.set("stretches", stretches_node(spec));
      }
      break;
    case ScheduleSpec::Kind::not_callable:
      node.set("not_callable", name_node(spec.form));
      if (spec == ScheduleSpec{.kind = spec.kind, .form = spec.form}) break;
      [[fallthrough]];
    case ScheduleSpec::Kind::numbers:
      node.set("wait", Node::number(spec.wait));
      node.set("warmup", Node::number(spec.warmup));
      node.set("active", Node::number(spec.active));
      put(node, "repeat", spec.repeat, Node::number);
      put(node, "skip_first", spec.skip_first, Node::number);
      put(node, "skip_first_wait", spec.skip_first_wait, Node::number);
  }
  return node;
}

std::vector<std::string> object_names(const Scenario& scenario) {
  std::vector<std::string> names{"profiler"};
  for (const NamedProfiler& profiler : scenario.profilers) names.push_back(profiler.name);
  return names;
}

Node scenario_tree(const Scenario& scenario) {
  const Scenario standard;
  Node root = Node::map();
  put(root, "name", scenario.name, "", Node::string);
  put(root, "description", scenario.description, "", Node::string);
  put(root, "source", scenario.source, "", Node::string);

  // Always written, so that the file means the same once newer releases are the default.
  Node& stack = root.set("stack", Node::map());
  stack.set("torch", Node::string(scenario.stack.torch.text()));
  for (const Host host : all_of<Host>) {
    const auto release = release_of(host);
    if (release == nullptr || (host != scenario.host && scenario.stack.*release == standard.stack.*release))
      continue;
    stack.set(name(host), Node::string((scenario.stack.*release).text()));
  }
  root.set("host", name_node(scenario.host));
  put_section(root, "profiler", profiler_node(scenario.profiler));
  Node profilers = Node::map();
  for (const NamedProfiler& each : scenario.profilers) profilers.set(each.name, profiler_node(each.spec));
  put_section(root, "profilers", std::move(profilers));
  put_section(root, "loop", loop_node(scenario.loop));
  if (scenario.host == Host::script || !scenario.script.empty())
    root.set("script", script_node(scenario.script, object_names(scenario)));
  put_section(root, "trainer", trainer_node(scenario.trainer));

  Node data = Node::map();
  for (const Phase phase : data_phases) put(data, name(phase), scenario.data[phase], {}, loaders_node);
  put(data, "train_unsized", scenario.train_unsized, false, Node::boolean);
  put_section(root, "data", std::move(data));

  put(root, "calls", scenario.calls, standard.calls, names_node<TrainerCall>);
  put(root, "resume_epoch", scenario.resume_epoch, Node::number);
  if (scenario.compiled) root.set("model", Node::map()).set("compiled", Node::boolean(true));
  put_section(root, "callbacks", names_node(scenario.callbacks));

  Node faults = Node::map();
  for (const Fault fault : all_of<Fault>) {
    put(faults, fmt::format("{}_at", name(fault)), scenario.faults.at[fault], batch_node);
  }
  put(faults, "stop_at", scenario.faults.stop_at, batch_node);
  put_section(root, "faults", std::move(faults));
  write_host_sections(scenario, root);
  return root;
}

}  // namespace profsim
