#pragma once

#include <algorithm>

#include "document/values.hpp"
#include "hosts/host.hpp"

namespace profsim::hosts::lightning {

enum class TrainerCall : std::uint8_t { fit, validate, test, predict };
constexpr auto spellings(TrainerCall /*tag*/) { return words("fit", "validate", "test", "predict"); }

enum class Callback : std::uint8_t { swa };
constexpr auto spellings(Callback /*tag*/) { return words("swa"); }

/// A count of batches, or as a double a share of them.
using BatchLimit = Number;

struct Spec {
  // The Trainer's options.
  std::optional<std::int64_t> max_epochs;
  std::int64_t max_steps = -1;
  std::optional<std::int64_t> min_epochs;
  std::optional<std::int64_t> min_steps;
  std::int64_t num_sanity_val_steps = 2;
  PerPhase<std::optional<BatchLimit>> limit_batches;
  std::optional<BatchLimit> val_check_interval;
  std::optional<std::int64_t> check_val_every_n_epoch = 1;
  std::int64_t accumulate_grad_batches = 1;
  std::int64_t fast_dev_run = 0;

  std::vector<TrainerCall> calls{TrainerCall::fit};
  std::vector<Callback> callbacks;
  std::vector<std::int64_t> accumulation_by_epoch;

  [[nodiscard]] bool makes(TrainerCall call) const { return std::ranges::count(calls, call) > 0; }
  bool operator==(const Spec&) const = default;
};

inline const Spec& spec_of(const Scenario& job) { return job.host_keys.as<Spec>(); }
inline Spec& spec_of(Scenario& job) { return job.host_keys.as<Spec>(); }

inline constexpr Version newest_release{2, 6, 6};

/// What differs between releases, one row each. docs/reference/releases.md gives the evidence.
struct Behaviour {
  Version release;

  bool advanced_profiler_copies = release >= Version{1, 3};
  bool guard_reads_train_limit = release.is_between({1, 4, 6}, {1, 5, 5});
  bool first_batch_is_unprofiled = release >= Version{1, 6};
  bool steps_every_training_batch = release >= Version{1, 6};
  bool sanity_steps_count = release >= Version{1, 6};
  bool warmup_extends_record = release >= Version{1, 6};
  bool empty_train_fraction_fails = release >= Version{1, 6, 5};
  bool validates_across_epochs = release >= Version{1, 7};
  bool overfit_limits_validation = release >= Version{1, 7};
  bool epoch_outlasts_early_stop = release >= Version{1, 8};
  bool validation_waits_for_minimum = release >= Version{1, 9, 2};
  bool sizes_loaders_first = release >= Version{2, 0};
  bool looks_ahead_despite_limit = release < Version{1, 6} || release.is_between({2, 0}, {2, 1});
  bool restart_reenters_finished_epoch = release >= Version{2, 0};
  bool limit_gives_a_length = release >= Version{2, 1};
  bool restart_skips_finished_validation = release >= Version{2, 5};
  bool fit_clears_should_stop = release >= Version{2, 5, 2};
  bool interval_unchecked_without_validation = release >= Version{2, 6, 2};
};

HostKeyTable keys();
Events events();
Advice advice();
void read_options(const Node& options, Draft& draft);
Dialect cli_dialect();
Dialect hydra_dialect();
void write_python(const Scenario& before, const Scenario& after, python::Edits& edits);
Repro repro_script();
std::string path_of_trace(const Scenario& job, const Trace& trace);
/// docs/reference/verify.md lists what varies.
void each_job(Scenario job, const JobBounds& bounds, const Search::Visit& visit);

}  // namespace profsim::hosts::lightning
