#include <fmt/core.h>

#include <algorithm>

#include "repro/parts.hpp"
#include "scenario/scenario_tree.hpp"

namespace profsim::repro {
namespace {

// A key that scenarios gain later is refused until it is listed here, so no script quietly runs another job.
// clang-format off
constexpr auto expressed_keys = words(
    "name", "description", "source", "stack.torch", "stack.lightning", "host",
    "profiler.policy", "profiler.kind", "profiler.handler", "profiler.acc_events",
    "profiler.record_module_names", "profiler.extra_arguments", "profiler.dirpath", "profiler.filename",
    "profiler.schedule.wait", "profiler.schedule.warmup", "profiler.schedule.active",
    "profiler.schedule.repeat", "profiler.schedule.skip_first", "profiler.schedule.skip_first_wait",
    "profiler.schedule.actions", "profiler.schedule.stretches", "profilers", "profiler.schedule.not_callable",
    "loop.steps", "loop.step_call", "loop.step_every", "loop.resume_step", "loop.then", "script",
    "trainer.max_epochs", "trainer.max_steps", "trainer.num_sanity_val_steps", "trainer.limit_train_batches",
    "trainer.limit_val_batches", "trainer.limit_test_batches", "trainer.limit_predict_batches",
    "trainer.val_check_interval", "trainer.check_val_every_n_epoch", "trainer.accumulate_grad_batches",
    "trainer.fast_dev_run",
    "data.train", "data.val", "data.test", "data.predict", "data.train_unsized",
    "calls", "resume_epoch", "model.compiled", "callbacks", "faults.raise_at", "faults.stop_at", "ranks");
// clang-format on

void require_expressed_keys(const Node& map, const std::string& prefix) {
  for (const Node& item : map.items) {
    const std::string path = prefix + item.key;
    if (std::ranges::count(expressed_keys, path) > 0) continue;
    if (item.is_map()) {
      require_expressed_keys(item, path + ".");
    } else if (path != "profiler.schedule") {
      refuse(path);
    }
  }
}

}  // namespace

void refuse(std::string_view what, std::string_view why) {
  throw CannotExpress(fmt::format("cannot reproduce {}: {}", what, why));
}

void require_expressible(const Scenario& scenario, const Check& check) {
  const Host host = scenario.host;
  if (host != Host::loop && host != Host::script && host != Host::lightning) {
    refuse(fmt::format("the {} host", name(host)), "scripts cover the loop, script and lightning hosts");
  }
  if (scenario.profiler.policy == PolicyKind::safe && host != Host::lightning) {
    refuse("the safe policy outside Lightning", "there it is a C++ profiler, which `profsim record` runs");
  }
  if (scenario.compiled && host != Host::lightning && !behaviour_of(scenario.stack).has_compile) {
    refuse("model.compiled", "this release has no torch.compile");
  }
  if (!scenario.profiler.enabled) refuse("the job", "it has no profiler");
  if (scenario.refusal) refuse("a config that is refused before it runs", scenario.refusal->cause);
  const std::optional<Unknown>& unknown = check.result.unknown;
  if (unknown && (unknown->kind == Unknown::Kind::missing_fact || !scenario.gaps.empty() ||
                  (unknown->kind == Unknown::Kind::not_modelled && !check.result.ending_key.empty()))) {
    refuse("the job", describe_unknown(check));
  }
  Node tree = scenario_tree(scenario);
  tree.erase("unknown");  // the job ended before any of these mattered
  require_expressed_keys(tree, "");
}

}  // namespace profsim::repro
