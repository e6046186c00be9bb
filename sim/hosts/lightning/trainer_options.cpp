#include "hosts/lightning/trainer_options.hpp"

#include <algorithm>
#include <vector>

namespace profsim::hosts::lightning {
namespace {

/// tests/tools/python/test_trainer_options.py holds these against the installed Lightning.
const std::vector<TrainerOption>& every_trainer_option() {
  using enum TrainerOption::Use;
  static const std::vector<TrainerOption> options{
      {"max_epochs", copied},
      {"min_epochs", copied},
      {"max_steps", copied},
      {"min_steps", copied},
      {"num_sanity_val_steps", copied},
      {"limit_train_batches", copied},
      {"limit_val_batches", copied},
      {"limit_test_batches", copied},
      {"limit_predict_batches", copied},
      {"val_check_interval", copied},
      {"check_val_every_n_epoch", copied},
      {"accumulate_grad_batches", copied},
      {"fast_dev_run", copied},
      {"profiler", read},
      {"callbacks", read},
      {"overfit_batches", read},
      {"num_nodes", read},
      {"max_time", read, {1, 3}},
      {"devices", read, {1, 4}},
      {"reload_dataloaders_every_n_epochs", read, {1, 4}},
      {"barebones", read, {2, 0}},
      {"truncated_bptt_steps", read, {}, {1, 4, 9}},
      {"reload_dataloaders_every_epoch", read, {}, {1, 5, 10}},
      {"stochastic_weight_avg", read, {}, {1, 6, 5}},
      {"resume_from_checkpoint", read, {}, {1, 9, 5}},
      {"auto_lr_find", read, {}, {1, 9, 5}},
      {"auto_scale_batch_size", read, {}, {1, 9, 5}},
      {"multiple_trainloader_mode", read, {}, {1, 9, 5}},
      {"gpus", read, {}, {1, 9, 5}},
      {"accelerator", harmless},
      {"precision", harmless},
      {"logger", harmless},
      {"log_every_n_steps", harmless},
      {"gradient_clip_val", harmless},
      {"deterministic", harmless},
      {"benchmark", harmless},
      {"plugins", harmless},
      {"sync_batchnorm", harmless},
      {"default_root_dir", harmless},
      {"gradient_clip_algorithm", harmless, {1, 3}},
      {"strategy", harmless, {1, 5}},
      {"enable_checkpointing", harmless, {1, 5}},
      {"enable_progress_bar", harmless, {1, 5}},
      {"enable_model_summary", harmless, {1, 5}},
      {"detect_anomaly", harmless, {1, 5}},
      {"inference_mode", harmless, {1, 8}},
      {"use_distributed_sampler", harmless, {2, 0}},
      {"model_registry", harmless, {2, 5, 1}},
      {"enable_autolog_hparams", harmless, {2, 6}},
      {"suggest_integrations", harmless, {2, 7}},
      {"automatic_optimization", harmless, {}, {1, 2, 10}},
      {"enable_pl_optimizer", harmless, {}, {1, 2, 10}},
      {"distributed_backend", harmless, {}, {1, 4, 9}},
      {"checkpoint_callback", harmless, {}, {1, 6, 5}},
      {"process_position", harmless, {}, {1, 6, 5}},
      {"log_gpu_memory", harmless, {}, {1, 6, 5}},
      {"progress_bar_refresh_rate", harmless, {}, {1, 6, 5}},
      {"flush_logs_every_n_steps", harmless, {}, {1, 6, 5}},
      {"weights_summary", harmless, {}, {1, 6, 5}},
      {"terminate_on_nan", harmless, {}, {1, 6, 5}},
      {"prepare_data_per_node", harmless, {}, {1, 6, 5}},
      {"weights_save_path", harmless, {}, {1, 7, 7}},
      {"num_processes", harmless, {}, {1, 9, 5}},
      {"auto_select_gpus", harmless, {}, {1, 9, 5}},
      {"tpu_cores", harmless, {}, {1, 9, 5}},
      {"track_grad_norm", harmless, {}, {1, 9, 5}},
      {"replace_sampler_ddp", harmless, {}, {1, 9, 5}},
      {"amp_backend", harmless, {}, {1, 9, 5}},
      {"amp_level", harmless, {}, {1, 9, 5}},
      {"move_metrics_to_cpu", harmless, {}, {1, 9, 5}},
      {"ipus", harmless, {1, 4}, {1, 9, 5}},
  };
  return options;
}

}  // namespace

const TrainerOption* find_trainer_option(std::string_view name) {
  const auto found = std::ranges::find(every_trainer_option(), name, &TrainerOption::name);
  return found != every_trainer_option().end() ? &*found : nullptr;
}

Words trainer_option_names() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> each;
    for (const TrainerOption& option : every_trainer_option()) each.push_back(option.name);
    return each;
  }();
  return names;
}

}  // namespace profsim::hosts::lightning
