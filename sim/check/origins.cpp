#include "check/origins.hpp"

#include <fmt/core.h>

#include "document/overlay.hpp"
#include "document/parse.hpp"
#include "scenario/scenario_tree.hpp"

namespace profsim {
namespace {

/// The defaults that `scenario_tree` leaves out.
std::string_view unwritten_defaults(Host host) {
  switch (host) {
    case Host::lightning:
      return "{profiler: {policy: upstream, kind: pytorch, schedule: default, handler: default}, calls: "
             "[fit], "
             "trainer: {max_epochs: null, max_steps: -1, num_sanity_val_steps: 2, limit_train_batches: 1.0, "
             "limit_val_batches: 1.0, val_check_interval: 1.0, check_val_every_n_epoch: 1, "
             "accumulate_grad_batches: 1, fast_dev_run: 0}, resume_step: 0}";
    case Host::torchtitan: return "{torchtitan: {steps: 10000}, resume_step: 0}";
    case Host::torchtune:
      return "{torchtune: {recipe: unknown, gradient_accumulation_steps: 1, max_steps_per_epoch: null}}";
    case Host::megatron: return "{megatron: {train_iters: unknown}, resume_step: 0}";
    case Host::script: return "{profiler: {policy: upstream, schedule: default, handler: default}}";
    default:
      return "{profiler: {policy: upstream, schedule: default, handler: default}, "
             "loop: {steps: unknown, step_call: after, step_every: 1, resume_step: 0}}";
  }
}

std::string source_of(const Node& document, const std::string& key, const Node& value) {
  const Node* given = document.find_path(key);
  const Position position = given == nullptr             ? Position{}
                            : given->key_position.source ? given->key_position
                                                         : given->position;
  if (position.source)
    return position.line == 0 ? position.file() : fmt::format("{}:{}", position.file(), position.line);
  return value.text == "unknown" ? "not given" : key == "host" ? "the file's content" : "default";
}

void list_origins(const Node& document, const Node& section, const std::string& prefix,
                  std::vector<Origin>& origins) {
  for (const Node& item : section.items) {
    const std::string key = prefix + item.key;
    if (item.is_map()) {
      list_origins(document, item, key + ".", origins);
    } else {
      origins.push_back({key, item, source_of(document, key, item)});
    }
  }
}

}  // namespace

std::vector<Origin> origins_of(const Job& job) {
  Node values = Node::map();
  values.set("host", Node());
  overlay(values, scenario_tree(job.scenario));
  Node all = values;
  overlay(all, parse_yaml(unwritten_defaults(job.scenario.host), {}));
  overlay(all, values);
  for (const std::string_view key : {"unknown", "refused", "name", "description", "source"}) all.erase(key);

  std::vector<Origin> origins;
  list_origins(job.document, all, "", origins);
  for (const Gap& gap : job.scenario.gaps) {
    if (gap.key.empty()) continue;
    std::erase_if(origins, [&gap](const Origin& origin) {
      return origin.key == gap.key || origin.key.starts_with(gap.key + ".");
    });
    origins.push_back({gap.key, Node::string("unknown"), "not given"});
  }
  return origins;
}

Node origins_tree(const Job& job) {
  return list_of(origins_of(job), [](const Origin& origin) {
    Node node = Node::map();
    node.set("key", Node::string(origin.key));
    node.set("value", origin.value);
    node.set("origin", Node::string(origin.source));
    return node;
  });
}

}  // namespace profsim
