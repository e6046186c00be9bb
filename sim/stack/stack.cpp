#include "stack/stack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

namespace profsim {
namespace {

constexpr Version always{0, 0};
constexpr Version never{1000, 0};

struct Releases {
  Version since;
  Version until = never;

  [[nodiscard]] bool hold(const Version& version) const { return version >= since && version < until; }
};

struct Change {
  bool Behaviour::*behaviour;
  Version Stack::*package;
  Releases releases;
};

// docs/stacks.md gives the evidence for each row.
// clang-format off
constexpr std::array changes{
  Change{&Behaviour::has_skip_first,                        &Stack::torch,     {{1, 9}}},
  Change{&Behaviour::has_start_and_stop,                    &Stack::torch,     {{1, 10}}},
  Change{&Behaviour::step_label_lags,                       &Stack::torch,     {{1, 12}, {2, 3}}},
  Change{&Behaviour::has_compile,                           &Stack::torch,     {{2, 0}}},
  Change{&Behaviour::stale_range_corrupts,                  &Stack::torch,     {{1, 12}}},
  Change{&Behaviour::module_ranges_compile,                 &Stack::torch,     {{2, 5}}},
  Change{&Behaviour::always_accumulates,                    &Stack::torch,     {{2, 4}, {2, 5}}},
  Change{&Behaviour::has_acc_events,                        &Stack::torch,     {{2, 5}}},
  Change{&Behaviour::unfinished_summary_is_empty,           &Stack::torch,     {{2, 5}}},
  Change{&Behaviour::has_skip_first_wait,                   &Stack::torch,     {{2, 6}}},
  Change{&Behaviour::has_device_stopped,                    &Stack::torch,     {{2, 13}}},
  Change{&Behaviour::advanced_profiler_copies,              &Stack::lightning, {{1, 3}}},
  Change{&Behaviour::guard_reads_train_limit,               &Stack::lightning, {{1, 4, 6}, {1, 5, 5}}},
  Change{&Behaviour::first_batch_is_unprofiled,             &Stack::lightning, {{1, 6}}},
  Change{&Behaviour::steps_every_training_batch,            &Stack::lightning, {{1, 6}}},
  Change{&Behaviour::sanity_steps_count,                    &Stack::lightning, {{1, 6}}},
  Change{&Behaviour::warmup_extends_record,                 &Stack::lightning, {{1, 6}}},
  Change{&Behaviour::validates_across_epochs,               &Stack::lightning, {{1, 7}}},
  Change{&Behaviour::empty_train_fraction_fails,            &Stack::lightning, {{1, 6, 5}}},
  Change{&Behaviour::sizes_loaders_first,                   &Stack::lightning, {{2, 0}}},
  Change{&Behaviour::looks_ahead_despite_limit,             &Stack::lightning, {always, {1, 6}}},
  Change{&Behaviour::looks_ahead_despite_limit,             &Stack::lightning, {{2, 0}, {2, 1}}},
  Change{&Behaviour::limit_gives_a_length,                  &Stack::lightning, {{2, 1}}},
  Change{&Behaviour::restart_reenters_finished_epoch,       &Stack::lightning, {{2, 0}}},
  Change{&Behaviour::restart_skips_finished_validation,     &Stack::lightning, {{2, 5}}},
  Change{&Behaviour::fit_clears_should_stop,                &Stack::lightning, {{2, 5, 2}}},
  Change{&Behaviour::interval_unchecked_without_validation, &Stack::lightning, {{2, 6, 2}}},
  Change{&Behaviour::torchtitan_sizes_window,               &Stack::torchtitan, {{0, 2}}},
  Change{&Behaviour::torchtitan_outputs_at_top,             &Stack::torchtitan, {{0, 2, 1}}},
  Change{&Behaviour::torchtitan_has_repeat,                 &Stack::torchtitan, {{0, 3}}},
  Change{&Behaviour::torchtitan_compresses,                 &Stack::torchtitan, {{0, 3}}},
  Change{&Behaviour::torchtune_names_every_rank_zero,       &Stack::torchtune,  {{0, 4}, {0, 7}}},
  Change{&Behaviour::torchtune_full_finetune_reworked,      &Stack::torchtune,  {{0, 7}}},
  Change{&Behaviour::megatron_names_by_rank,                &Stack::megatron,   {{0, 17}}},
};

struct TorchArgument {
  std::string_view name;
  Releases releases;
};

constexpr std::array torch_arguments{
  TorchArgument{"activities",                {always}},
  TorchArgument{"record_shapes",             {always}},
  TorchArgument{"profile_memory",            {always}},
  TorchArgument{"with_stack",                {always}},
  TorchArgument{"with_flops",                {always}},
  TorchArgument{"use_cuda",                  {always, {2, 14}}},
  TorchArgument{"with_modules",              {{1, 10}}},
  TorchArgument{"experimental_config",       {{1, 12}}},
  TorchArgument{"execution_trace_observer",  {{2, 3}}},
  TorchArgument{"custom_trace_id_callback",  {{2, 6}}},
  TorchArgument{"post_processing_timeout_s", {{2, 11}}},
};
// clang-format on

constexpr std::array measured_torch{Version{1, 11, 0}, Version{2, 5, 1}, Version{2, 14, 1}};
constexpr std::array measured_lightning{Version{1, 6, 3}, Version{2, 6, 6}};

void add_caveat(std::vector<std::string>& caveats, std::string_view package, const Version& version,
                std::span<const Version> measured) {
  if (std::ranges::find(measured, version) != measured.end()) return;
  const auto distance = [&version](const Version& other) {
    const auto rank = [](const Version& of) { return of.major * 14.0 + of.minor + of.patch / 100.0; };
    return std::abs(rank(version) - rank(other));
  };
  caveats.push_back(
      fmt::format("{} {} was not measured: this is predicted from the nearest release that was, {}, and the "
                  "changes known between them",
                  package, version.text(), std::ranges::min_element(measured, {}, distance)->text()));
}

}  // namespace

Stack Stack::newest() { return {measured_torch.back(), measured_lightning.back()}; }

std::vector<Stack> Stack::measured() {
  std::vector<Stack> stacks;
  for (const Version& torch : measured_torch) {
    Stack stack = newest();
    stack.torch = torch;
    stack.lightning = measured_lightning.at(std::min(stacks.size(), measured_lightning.size() - 1));
    stacks.push_back(stack);
  }
  return stacks;
}

Behaviour behaviour_of(const Stack& stack) {
  Behaviour behaviour;
  for (const Change& change : changes)
    behaviour.*change.behaviour |= change.releases.hold(stack.*change.package);
  return behaviour;
}

bool torch_accepts(const Stack& stack, std::string_view argument) {
  const auto* found = std::ranges::find(torch_arguments, argument, &TorchArgument::name);
  return found != torch_arguments.end() && found->releases.hold(stack.torch);
}

bool lightning_accepts(std::string_view argument) {
  static constexpr std::array<std::string_view, 11> own{
      "dirpath",   "filename",    "group_by_input_shapes", "emit_nvtx",    "export_to_chrome",
      "row_limit", "sort_by_key", "record_module_names",   "table_kwargs", "export_to_flame_graph",
      "metric"};
  return std::ranges::find(own, argument) != own.end();
}

std::vector<std::string> version_caveats(const Stack& stack, bool uses_lightning) {
  std::vector<std::string> caveats;
  add_caveat(caveats, "torch", stack.torch, measured_torch);
  if (uses_lightning) add_caveat(caveats, "Lightning", stack.lightning, measured_lightning);
  return caveats;
}

}  // namespace profsim
