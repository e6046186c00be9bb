#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stack/version.hpp"

namespace profsim {

struct Stack {
  Version torch;
  Version lightning;
  // The newest releases whose source was read, or for Accelerate, that was run.
  Version torchtitan{0, 2, 2};
  Version torchtune{0, 6, 1};
  Version megatron{0, 17, 0};
  Version accelerate{1, 13, 0};

  /// The newest versions that were measured.
  static Stack newest();
  /// Each measured release of PyTorch, with the Lightning that it was measured beside, oldest first.
  static std::vector<Stack> measured();
  bool operator==(const Stack&) const = default;
};

/// What differs between releases of PyTorch and Lightning. The rest of the simulator asks this, never a
/// version.
struct Behaviour {
  bool has_start_and_stop = false;
  bool has_skip_first = false;
  bool has_skip_first_wait = false;
  bool has_acc_events = false;
  bool always_accumulates = false;
  bool has_compile = false;
  bool has_device_stopped = false;
  bool step_label_lags = false;
  bool unfinished_summary_is_empty = false;
  bool module_ranges_compile = false;
  bool stale_range_corrupts = false;

  bool advanced_profiler_copies = false;
  bool guard_reads_train_limit = false;
  bool first_batch_is_unprofiled = false;
  bool steps_every_training_batch = false;
  bool sanity_steps_count = false;
  bool warmup_extends_record = false;
  bool validates_across_epochs = false;
  bool empty_train_fraction_fails = false;
  bool sizes_loaders_first = false;
  bool looks_ahead_despite_limit = false;
  bool limit_gives_a_length = false;
  bool restart_reenters_finished_epoch = false;
  bool restart_skips_finished_validation = false;
  bool fit_clears_should_stop = false;
  bool interval_unchecked_without_validation = false;

  bool torchtitan_sizes_window = false;
  bool torchtitan_has_repeat = false;
  bool torchtitan_outputs_at_top = false;
  bool torchtitan_compresses = false;
  bool torchtune_names_every_rank_zero = false;
  bool torchtune_full_finetune_reworked = false;
  bool megatron_names_by_rank = false;
};

Behaviour behaviour_of(const Stack& stack);

/// Whether `torch.profiler.profile` takes this keyword argument, other than those with scenario keys.
bool torch_accepts(const Stack& stack, std::string_view argument);
/// Whether Lightning's `PyTorchProfiler` reads this keyword argument itself.
bool lightning_accepts(std::string_view argument);

/// One sentence for each version that predictions were never compared with.
std::vector<std::string> version_caveats(const Stack& stack, bool uses_lightning);

}  // namespace profsim
