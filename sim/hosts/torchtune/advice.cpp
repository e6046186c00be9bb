#include <fmt/format.h>

#include "document/spelling.hpp"
#include "hosts/torchtune/torchtune.hpp"
#include "scenario/profiler_setup.hpp"

namespace profsim::hosts::torchtune {
namespace {

Reason why_profiling_is_off(const Scenario& job, const Result& /*result*/) {
  return {job.profiler.enabled ? "this recipe has no profiler, whatever the config says" : ""};
}

Reason how_ranks_share_names(const Scenario& job, const Result& /*result*/) {
  if (!Behaviour{job.stack.host}.names_every_rank_zero) return {};
  return {fmt::format("torchtune {} starts the name of every rank's trace with r0-, so the {} files in a "
                      "folder differ only by their time",
                      job.stack.host.text(), grouped(*job.ranks)),
          "ranks"};
}

void use_main_branch(Scenario& job, const Result& /*result*/) { job.stack.host = Version::unreleased(); }

std::vector<std::string> notes(const Scenario& job, const Node& document, const Result& result) {
  std::vector<std::string> texts;
  Scenario on_main = job;
  use_main_branch(on_main, result);
  if (document.find_path("stack.torchtune") == nullptr &&
      batches_per_step(on_main) != batches_per_step(job)) {
    texts.push_back(
        fmt::format("on torchtune's main branch this recipe steps the profiler for each {} instead; --set "
                    "stack.torchtune=main checks that",
                    batches_per_step(on_main) == 1 ? "batch" : "optimizer step"));
  }
  if (!spec_of(job).recipe && !result.unknown) {
    texts.emplace_back(
        "the recipe is not given; this holds for all but the lora_dpo recipes, which have no profiler, and "
        "PPO and GRPO");
  }
  return texts;
}

}  // namespace

Advice advice() {
  return {.why_profiling_is_off = why_profiling_is_off,
          .how_ranks_share_names = how_ranks_share_names,
          .for_rank_names = {{"use torchtune's main branch, which names each file by its rank",
                              use_main_branch, Remedy::Kind::changes_run}},
          .notes = notes};
}

}  // namespace profsim::hosts::torchtune
