// Every key that torchtitan's parser has taken, up to 0.3.0.
#include "hosts/torchtitan/options.hpp"

#include "readers/names.hpp"
#include "scenario/choices.hpp"

namespace profsim::hosts::torchtitan {
namespace {

struct KeyGroup {
  std::string_view section;
  Releases releases;
  std::vector<std::string_view> keys;
};

const std::vector<KeyGroup>& key_groups() {
  static const std::vector<KeyGroup> groups{
      {"", {{0, 3}, Version::unreleased()}, {"config", "dump_folder", "hf_assets_path", "module"}},
      {"activation_checkpoint", {{}, Version::unreleased()}, {"mode", "selective_ac_option"}},
      {"activation_checkpoint",
       {{0, 2}, Version::unreleased()},
       {"early_stop", "memory_budget", "per_op_sac_force_recompute_mm_shapes_by_fqns",
        "visualize_memory_budget_pareto"}},
      {"activation_checkpoint",
       {{0, 2, 1}, Version::unreleased()},
       {"debug", "determinism_check", "preserve_rng_state"}},
      {"checkpoint",
       {{}, {0, 1}},
       {"enable_checkpoint", "initial_load_model_weights_only", "interval_type",
        "last_save_model_weights_only", "model_weights_only"}},
      {"checkpoint", {{}, {0, 2}}, {"last_save_in_safetensors_format"}},
      {"checkpoint",
       {{}, Version::unreleased()},
       {"async_mode", "create_seed_checkpoint", "exclude_from_loading", "export_dtype", "folder",
        "initial_load_path", "interval", "keep_latest_k", "load_step"}},
      {"checkpoint", {{0, 2}, {0, 2, 2}}, {"enable_ft_dataloader_checkpoints"}},
      {"checkpoint",
       {{0, 2}, Version::unreleased()},
       {"enable", "enable_first_step_checkpoint", "initial_load_in_hf", "initial_load_in_hf_quantized",
        "initial_load_model_only", "last_save_in_hf", "last_save_model_only", "load_only"}},
      {"comm",
       {{}, Version::unreleased()},
       {"init_timeout_seconds", "trace_buf_size", "train_timeout_seconds"}},
      {"comm", {{0, 2}, Version::unreleased()}, {"save_traces_file_prefix", "save_traces_folder"}},
      {"comm", {{0, 2, 1}, Version::unreleased()}, {"mode"}},
      {"compile", {{0, 2}, Version::unreleased()}, {"backend", "components", "enable"}},
      {"compile", {{0, 3}, Version::unreleased()}, {"enable_async_tensor_parallel"}},
      {"debug",
       {{0, 2, 1}, Version::unreleased()},
       {"deterministic", "deterministic_warn_only", "moe_force_load_balance", "seed"}},
      {"debug",
       {{0, 3}, Version::unreleased()},
       {"batch_invariant", "detect_anomaly", "enable_structured_logging", "print_config", "save_config_file",
        "spmd_typechecking"}},
      {"estimate", {{}, {0, 1}}, {"memory", "mode"}},
      {"experimental",
       {{}, {0, 1}},
       {"context_parallel_degree", "context_parallel_rotate_method", "custom_model_path",
        "enable_async_tensor_parallel", "enable_compiled_autograd", "pipeline_parallel_degree",
        "pipeline_parallel_microbatches", "pipeline_parallel_schedule", "pipeline_parallel_schedule_csv",
        "pipeline_parallel_split_mode", "pipeline_parallel_split_points", "torch_spmd"}},
      {"experimental", {{}, {0, 2, 2}}, {"custom_args_module", "custom_import"}},
      {"fault_tolerance",
       {{}, {0, 1}},
       {"fragment_sync_delay", "fragment_update_alpha", "should_quantize", "sync_steps"}},
      {"fault_tolerance", {{}, {0, 2}}, {"module_fqns_per_model_fragment", "num_fragments"}},
      {"fault_tolerance",
       {{}, {0, 2, 2}},
       {"enable", "group_size", "min_replica_size", "replica_id", "semi_sync_method"}},
      {"fault_tolerance", {{0, 2}, {0, 2, 2}}, {"process_group", "process_group_timeout_ms"}},
      {"float8",
       {{}, {0, 1}},
       {"emulate", "enable_float8_linear", "enable_fsdp_float8_all_gather", "filter_fqns",
        "force_recompute_fp8_weight_in_bwd", "precompute_float8_dynamic_scale_for_fsdp", "recipe_name",
        "scaling_type_grad_output", "scaling_type_input", "scaling_type_weight"}},
      {"float8", {{}, {0, 2}}, {"moe_fqns_prototype"}},
      {"job", {{}, {0, 1}}, {"print_args", "use_for_integration_test"}},
      {"job", {{}, {0, 2, 2}}, {"config_file", "description", "dump_folder"}},
      {"job", {{0, 2}, {0, 2, 1}}, {"save_config_folder"}},
      {"job", {{0, 2}, {0, 2, 2}}, {"custom_config_module", "print_config"}},
      {"job", {{0, 2, 1}, {0, 2, 2}}, {"save_config_file"}},
      {"lr_scheduler", {{}, {0, 1}}, {"lr_min"}},
      {"lr_scheduler", {{}, Version::unreleased()}, {"decay_ratio", "decay_type", "warmup_steps"}},
      {"lr_scheduler", {{0, 2}, Version::unreleased()}, {"min_lr_factor"}},
      {"lr_scheduler", {{0, 2, 2}, Version::unreleased()}, {"total_steps"}},
      {"memory_estimation", {{}, {0, 1}}, {"enabled"}},
      {"memory_estimation", {{}, {0, 2, 2}}, {"disable_fake_mode"}},
      {"memory_estimation", {{0, 2}, {0, 2, 2}}, {"enable"}},
      {"metrics", {{}, {0, 1}}, {"disable_logging_from_checkpoint", "enable_color_printing", "rank_0_only"}},
      {"metrics",
       {{}, Version::unreleased()},
       {"disable_color_printing", "enable_tensorboard", "enable_wandb", "log_freq", "save_for_all_ranks",
        "save_tb_folder"}},
      {"model", {{}, {0, 1}}, {"attn_mask_type", "norm_type", "use_flex_attn"}},
      {"model",
       {{}, {0, 2, 2}},
       {"converters", "flavor", "name", "print_after_conversion", "tokenizer_path"}},
      {"model", {{0, 2}, {0, 2, 2}}, {"hf_assets_path"}},
      {"mx", {{}, {0, 1}}, {"filter_fqns", "recipe_name", "use_fp8_dim1_cast_triton_kernel"}},
      {"mx", {{}, {0, 2}}, {"moe_fqns_prototype", "mxfp8_dim1_cast_kernel_choice"}},
      {"optimizer", {{}, {0, 1}}, {"fused"}},
      {"optimizer",
       {{}, Version::unreleased()},
       {"beta1", "beta2", "early_step_in_backward", "eps", "implementation", "lr", "name", "weight_decay"}},
      {"parallelism", {{}, {0, 1}}, {"pipeline_parallel_microbatches", "pipeline_parallel_split_points"}},
      {"parallelism", {{}, {0, 2}}, {"enable_compiled_autograd"}},
      {"parallelism",
       {{}, {0, 2, 2}},
       {"context_parallel_rotate_method", "disable_loss_parallel", "enable_async_tensor_parallel"}},
      {"parallelism",
       {{}, Version::unreleased()},
       {"context_parallel_degree", "data_parallel_replicate_degree", "data_parallel_shard_degree",
        "fsdp_reshard_after_forward", "pipeline_parallel_degree", "pipeline_parallel_layers_per_stage",
        "pipeline_parallel_microbatch_size", "pipeline_parallel_schedule", "pipeline_parallel_schedule_csv",
        "tensor_parallel_degree"}},
      {"parallelism", {{0, 2}, {0, 2, 2}}, {"expert_tensor_parallel_degree"}},
      {"parallelism",
       {{0, 2}, Version::unreleased()},
       {"expert_parallel_degree", "module_fqns_per_model_part", "pipeline_parallel_first_stage_less_layers",
        "pipeline_parallel_last_stage_less_layers"}},
      {"parallelism",
       {{0, 2, 1}, {0, 2, 2}},
       {"expert_parallel_comm_backend", "pipeline_parallel_expert_parallel_overlap"}},
      {"parallelism", {{0, 2, 2}, Version::unreleased()}, {"context_parallel_load_balancer"}},
      {"parallelism",
       {{0, 3}, Version::unreleased()},
       {"context_parallel_ptrr_mask_key", "enable_fsdp_symm_mem", "enable_sequence_parallel",
        "spmd_backend"}},
      {"profiler",
       {{0, 3}, Version::unreleased()},
       {"enable_memory_snapshot", "enable_profiling", "memory_snapshot_freq", "memory_snapshot_max_entries",
        "profile_freq", "profiler_active", "profiler_repeat", "profiler_skip_first",
        "profiler_skip_first_wait", "profiler_warmup", "save_memory_snapshot_folder", "save_traces_folder"}},
      {"profiling",
       {{}, {0, 2, 2}},
       {"enable_memory_snapshot", "enable_profiling", "profile_freq", "save_memory_snapshot_folder",
        "save_traces_folder"}},
      {"profiling", {{0, 2}, {0, 2, 2}}, {"profiler_active", "profiler_warmup"}},
      {"quantize", {{}, {0, 2}}, {"dense", "moe"}},
      {"quantize", {{0, 2}, {0, 2, 2}}, {"grouped_mm", "linear"}},
      {"training",
       {{}, {0, 1}},
       {"batch_size",
        "compile",
        "data_parallel_degree",
        "data_parallel_replicate_degree",
        "data_parallel_shard_degree",
        "data_parallel_type",
        "disable_loss_parallel",
        "enable_float8_linear",
        "enable_fp8_linear",
        "enable_fsdp_float8_all_gather",
        "enable_fsdp_fp8_all_gather",
        "enable_loss_parallel",
        "float8_scaling_type_grad_output",
        "float8_scaling_type_input",
        "float8_scaling_type_weight",
        "fp8_linear",
        "fsdp_reshard_after_forward",
        "pipeline_parallel_degree",
        "precompute_float8_dynamic_scale_for_fsdp",
        "tensor_parallel_degree",
        "warmup_steps"}},
      {"training", {{}, {0, 2}}, {"deterministic", "seed"}},
      {"training", {{}, {0, 2, 2}}, {"dataset", "dataset_path"}},
      {"training",
       {{}, Version::unreleased()},
       {"enable_cpu_offload", "gc_debug", "gc_freq", "global_batch_size", "local_batch_size", "max_norm",
        "mixed_precision_param", "mixed_precision_reduce", "seq_len", "steps"}},
      {"training", {{0, 2}, {0, 2}}, {"debug_moe_force_load_balance"}},
      {"training", {{0, 2}, Version::unreleased()}, {"dtype"}},
      {"training", {{0, 2, 1}, {0, 2, 2}}, {"dataloader"}},
      {"training",
       {{0, 3}, Version::unreleased()},
       {"disable_cuda_graphs", "max_context_length", "num_tokens_per_microbatch_per_dp_rank",
        "num_tokens_per_train_step"}},
      {"validation", {{}, {0, 2}}, {"enabled"}},
      {"validation",
       {{0, 2}, {0, 2, 2}},
       {"dataset", "dataset_path", "enable", "freq", "local_batch_size", "seq_len", "steps"}},
      {"validation", {{0, 2, 1}, {0, 2, 2}}, {"dataloader"}},
      {"validator", {{0, 3}, Version::unreleased()}, {"dataloader", "enable", "freq", "steps"}},
  };
  return groups;
}

/// From 0.3.0 their keys are those of the classes that the Python config picks.
constexpr auto open_sections = words("dataloader", "tokenizer", "optimizer", "lr_scheduler", "loss",
                                     "override", "activation_checkpoint");

}  // namespace

std::optional<Releases> releases_with(std::string_view section, std::string_view key) {
  for (const KeyGroup& group : key_groups()) {
    if (group.section == section && is_among(key, group.keys)) return group.releases;
  }
  return is_among(section, open_sections) ? std::optional(Releases{{0, 3}, Version::unreleased()})
                                          : std::nullopt;
}

std::vector<std::string_view> keys_in(std::string_view section) {
  std::vector<std::string_view> keys;
  for (const KeyGroup& group : key_groups()) {
    if (group.section == section) keys.insert(keys.end(), group.keys.begin(), group.keys.end());
  }
  return keys;
}

}  // namespace profsim::hosts::torchtitan
