#include "scenario/host_sections.hpp"

#include "document/overlay.hpp"
#include "scenario/fields.hpp"
#include "scenario/host_keys.hpp"
#include "scenario/scenario_tree.hpp"

namespace profsim {
namespace {

TorchtitanSpec read_torchtitan(const Node& node) {
  require_keys(node,
               {"steps", "dump_folder", "save_traces_folder", "profile_freq", "profiler_warmup",
                "profiler_active", "profiler_repeat", "profiler_skip_first", "profiler_skip_first_wait"});
  TorchtitanSpec spec;
  read_key(node, "steps", spec.steps, as_count);
  read_key(node, "dump_folder", spec.dump_folder, as_text);
  read_key(node, "save_traces_folder", spec.save_traces_folder, as_text);
  return spec;
}

TorchtuneSpec read_torchtune(const Node& node) {
  require_keys(node, {"recipe", "epochs", "gradient_accumulation_steps", "max_steps_per_epoch", "output_dir",
                      "wait_steps", "warmup_steps", "active_steps", "num_cycles"});
  TorchtuneSpec spec;
  read_key(node, "recipe", spec.recipe, as<Recipe>);
  read_key(node, "epochs", spec.epochs, as_count);
  read_key(node, "gradient_accumulation_steps", spec.gradient_accumulation_steps, as_positive);
  read_key(node, "max_steps_per_epoch", spec.max_steps_per_epoch, as_positive);
  read_key(node, "output_dir", spec.output_dir, as_text);
  return spec;
}

MegatronSpec read_megatron(const Node& node) {
  require_keys(node, {"train_iters", "exit_interval", "profile_ranks", "tensorboard_dir",
                      "profile_step_start", "profile_step_end"});
  MegatronSpec spec;
  read_key(node, "train_iters", spec.train_iters, as_count);
  read_key(node, "exit_interval", spec.exit_interval, as_count);
  read_key(node, "tensorboard_dir", spec.tensorboard_dir, as_text);
  if (const Node* ranks = given(node, "profile_ranks")) {
    for (const Node& rank : as_items(*ranks)) spec.profile_ranks.push_back(as_count(rank));
  }
  return spec;
}

AccelerateSpec read_accelerate(const Node& node) {
  require_keys(node, {"output_trace_dir", "blocks"});
  AccelerateSpec spec;
  read_key(node, "output_trace_dir", spec.output_trace_dir, as_text);
  read_key(node, "blocks", spec.blocks, as_positive);
  return spec;
}

std::vector<Gap> read_gaps(const Node& node) {
  std::vector<Gap> gaps;
  for (const Node& item : as_items(node)) {
    require_keys(item, {"key", "reason"});
    read_key(item, "key", gaps.emplace_back(Gap{"", as_text(required(item, "reason"))}).key, as_text);
  }
  return gaps;
}

Refusal read_refusal(const Node& node) {
  require_keys(node, {"error", "cause"});
  return {as<JobError>(required(node, "error")), as_text(required(node, "cause"))};
}

Node gap_node(const Gap& gap) {
  Node node = Node::map();
  put(node, "key", gap.key, "", Node::string);
  node.set("reason", Node::string(gap.reason));
  return node;
}

void write_schedule_keys(const Scenario& scenario, Node& root) {
  Node* profiler = root.find("profiler");
  Node* schedule = profiler != nullptr ? profiler->find("schedule") : nullptr;
  if (!has_schedule_keys(scenario.host) || schedule == nullptr) return;
  std::optional<Node> keys = keys_for_schedule(scenario.host, scenario.profiler.schedule);
  if (!keys) {
    // Or the host's own repeat would show through.
    if (schedule->find("wait") != nullptr && schedule->find("repeat") == nullptr)
      schedule->set("repeat", Node());
    return;
  }
  profiler->erase("schedule");
  if (profiler->items.empty()) root.erase("profiler");
  Node section = Node::map();
  section.set(name(scenario.host), std::move(*keys));
  overlay(root, std::move(section));
}

}  // namespace

void read_host_sections(const Node& root, Scenario& scenario) {
  read_key(root, "torchtitan", scenario.torchtitan, read_torchtitan);
  read_key(root, "torchtune", scenario.torchtune, read_torchtune);
  read_key(root, "megatron", scenario.megatron, read_megatron);
  read_key(root, "accelerate", scenario.accelerate, read_accelerate);
  read_key(root, "resume_step", scenario.resume_step, as_count);
  read_key(root, "ranks", scenario.ranks, as_positive);
  read_key(root, "checkpoint_every", scenario.checkpoint_every, as_count);
  read_key(root, "validate_every", scenario.validate_every, as_count);
  read_key(root, "unknown", scenario.gaps, read_gaps);
  read_key(root, "refused", scenario.refusal, read_refusal);
  if (scenario.resume_step > 0 && scenario.resume_epoch) {
    throw BadInput(position_of(root, "resume_step"), "give 'resume_step' or 'resume_epoch', not both");
  }
}

void write_host_sections(const Scenario& scenario, Node& root) {
  Node titan = Node::map();
  put(titan, "steps", scenario.torchtitan.steps, TorchtitanSpec{}.steps, Node::number);
  put(titan, "dump_folder", scenario.torchtitan.dump_folder, Node::string);
  put(titan, "save_traces_folder", scenario.torchtitan.save_traces_folder, Node::string);
  put_section(root, "torchtitan", std::move(titan));

  Node tune = Node::map();
  put(tune, "recipe", scenario.torchtune.recipe, name_node<Recipe>);
  put(tune, "epochs", scenario.torchtune.epochs, Node::number);
  put(tune, "gradient_accumulation_steps", scenario.torchtune.gradient_accumulation_steps, 1, Node::number);
  put(tune, "max_steps_per_epoch", scenario.torchtune.max_steps_per_epoch, Node::number);
  put(tune, "output_dir", scenario.torchtune.output_dir, Node::string);
  put_section(root, "torchtune", std::move(tune));

  Node megatron = Node::map();
  put(megatron, "train_iters", scenario.megatron.train_iters, Node::number);
  put(megatron, "exit_interval", scenario.megatron.exit_interval, Node::number);
  put_section(megatron, "profile_ranks", list_of(scenario.megatron.profile_ranks, Node::number));
  put(megatron, "tensorboard_dir", scenario.megatron.tensorboard_dir, Node::string);
  put_section(root, "megatron", std::move(megatron));

  Node accelerate = Node::map();
  put(accelerate, "output_trace_dir", scenario.accelerate.output_trace_dir, Node::string);
  put(accelerate, "blocks", scenario.accelerate.blocks, 1, Node::number);
  put_section(root, "accelerate", std::move(accelerate));
  write_schedule_keys(scenario, root);

  put(root, "resume_step", scenario.resume_step, 0, Node::number);
  put(root, "ranks", scenario.ranks, Node::number);
  put(root, "checkpoint_every", scenario.checkpoint_every, 0, Node::number);
  put(root, "validate_every", scenario.validate_every, 0, Node::number);
  put_section(root, "unknown", list_of(scenario.gaps, gap_node));
  if (scenario.refusal) {
    Node& refused = root.set("refused", Node::map());
    refused.set("error", name_node(scenario.refusal->error));
    refused.set("cause", Node::string(scenario.refusal->cause));
  }
}

}  // namespace profsim
