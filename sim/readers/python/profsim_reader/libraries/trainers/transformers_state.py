"""What a Hugging Face Trainer hands to its callbacks: its arguments, its state and its control."""

from __future__ import annotations

from ...flow.signals import Signal
from ...machine import Machine
from ...values.derive import part_of
from ...values.objects import REST, Arguments, Modelled
from ...values.unknown import MISSING, Value
from ...words import words
from ..standard.records import namespace
from . import hooks

DEFAULTS = {
    "max_steps": -1, "num_train_epochs": 3.0, "gradient_accumulation_steps": 1, "eval_strategy": "no",
    "eval_steps": None, "eval_delay": 0, "eval_on_start": False,
}  # fmt: skip
_OTHER_DEFAULTS = {
    "per_device_train_batch_size": 8, "per_device_eval_batch_size": 8, "dataloader_drop_last": False,
    "logging_steps": 500, "auto_find_batch_size": False, "use_cpu": False, "resume_from_checkpoint": None,
}  # fmt: skip

# Every other argument of TrainingArguments, and those that it had, move no hook and no batch.
HARMLESS = words("""
    output_dir learning_rate lr_scheduler_type lr_scheduler_kwargs warmup_steps warmup_ratio optim optim_args
    weight_decay adam_beta1 adam_beta2 adam_epsilon optim_target_modules average_tokens_across_devices
    max_grad_norm label_smoothing_factor bf16 fp16 bf16_full_eval fp16_full_eval tf32 gradient_checkpointing
    gradient_checkpointing_kwargs torch_compile torch_compile_backend torch_compile_mode use_liger_kernel
    liger_kernel_config use_cache neftune_noise_alpha torch_empty_cache_steps logging_strategy logging_dir
    logging_first_step log_on_each_node logging_nan_inf_filter include_num_input_tokens_seen log_level
    log_level_replica disable_tqdm report_to run_name project trackio_space_id trackio_bucket_id
    trackio_static_space_id prediction_loss_only eval_do_concat_batches eval_use_gather_object
    eval_accumulation_steps include_for_metrics batch_eval_metrics save_only_model save_strategy save_steps
    save_on_each_node save_total_limit enable_jit_checkpoint push_to_hub hub_token hub_private_repo
    hub_model_id hub_strategy hub_always_push hub_revision load_best_model_at_end metric_for_best_model
    greater_is_better ignore_data_skip restore_callback_states_from_checkpoint full_determinism seed data_seed
    dataloader_num_workers dataloader_pin_memory dataloader_persistent_workers dataloader_prefetch_factor
    remove_unused_columns label_names train_sampling_strategy length_column_name ddp_find_unused_parameters
    ddp_bucket_cap_mb ddp_broadcast_buffers ddp_static_graph ddp_backend ddp_timeout fsdp fsdp_config
    deepspeed debug skip_memory_metrics do_train do_eval do_predict local_rank
    overwrite_output_dir group_by_length no_cuda save_safetensors fp16_opt_level half_precision_backend
    dataset_batch_size include_tokens_per_second include_inputs_for_metrics use_mps_device
""")
READ = {*DEFAULTS, *_OTHER_DEFAULTS, "evaluation_strategy"}
# These divide the batches among the ranks in their own way, or were older names for a batch's size.
NOT_MODELLED = words("""
    accelerator_config parallelism_config split_batches dispatch_batches per_gpu_train_batch_size
    per_gpu_eval_batch_size
""")


def unread_options(arguments: Value) -> list[str]:
    """Those that could move a batch. A subclass's own, such as SFTConfig's, are judged by their names."""
    slots = getattr(arguments, "slots", {})
    return sorted(
        name
        for name, value in slots.items()
        if isinstance(name, str)
        and value is not None
        and name not in READ
        and name not in HARMLESS
        and (name in NOT_MODELLED or {"steps", "step", "epochs", "epoch", "batch"} & set(name.split("_")))
    )


def training_arguments(m: Machine, arguments: Arguments) -> Value:
    values = {**DEFAULTS, **_OTHER_DEFAULTS}
    rest = arguments.more_named
    if rest:
        values = {name: part_of(m, rest, name) for name in values}
    values.update(arguments.named, output_dir=arguments.get(0, "output_dir", "trainer_output"))
    values["eval_strategy"] = arguments.named.get("evaluation_strategy", values["eval_strategy"])
    record = namespace({**values, REST: m.unknown(library="transformers")})
    record.slots.update(process_index=0, local_process_index=0)
    return record


class Stop(Signal):
    """A callback has ended the training."""


class Control(Modelled):
    def __init__(self) -> None:
        super().__init__()
        self.slots["should_training_stop"] = False

    def attribute(self, m: Machine, name: str) -> Value:
        return self.slots.get(name, MISSING if name.startswith("__") else m.unknown("flag"))

    def assign(self, m: Machine, name: str, value: Value) -> None:
        if name == "should_training_stop":
            m.write(self, name, value)
        elif name not in ("should_log", "should_save"):
            m.doubt(f"a callback sets {name} at {{here}}, which is not modelled")


class State(hooks.Progress):
    def attribute(self, m: Machine, name: str) -> Value:
        if name in ("is_world_process_zero", "is_local_process_zero"):
            return m.assume_rank_zero() == 0
        return self.slots.get(name, MISSING if name.startswith("__") else m.unknown(library="transformers"))
