"""Read a running Lightning Trainer into a scenario's keys."""

from __future__ import annotations

import math
from typing import Any

from ..capture.lightning import LightningCapture

OPTIONS = {
    "max_epochs": None,
    "max_steps": -1,
    "num_sanity_val_steps": 2,
    "limit_train_batches": 1.0,
    "limit_val_batches": 1.0,
    "limit_test_batches": 1.0,
    "limit_predict_batches": 1.0,
    "val_check_interval": 1.0,
    "check_val_every_n_epoch": 1,
    "accumulate_grad_batches": 1,
}
STEP_FUNCTIONS = ("training_step", "validation_step", "test_step", "predict_step")
PACKAGES = ("lightning.", "pytorch_lightning.")


def is_a(value: object, *class_names: str) -> bool:
    """By name, since each of Lightning's two packages has its own classes."""
    return any(each.__name__ in class_names for each in type(value).__mro__)


def options_of(trainer: Any) -> dict[str, Any]:
    """Those that are not at their default. To Lightning, 1 and 1.0 differ."""
    options = {name: getattr(trainer, name) for name in OPTIONS}
    if options["num_sanity_val_steps"] == math.inf:
        options["num_sanity_val_steps"] = -1
    plain = {name: value.item() if hasattr(value, "item") else value for name, value in options.items()}
    return {name: value for name, value in plain.items() if repr(value) != repr(OPTIONS[name])}


def _length_of(loader: Any) -> int | None:
    try:
        return len(loader)
    except (TypeError, NotImplementedError):
        return None


def lengths_of(trainer: Any, phase: str) -> Any:
    """The batches of each of the phase's loaders on this rank, "unknown", or None if it has not made them."""
    loops = {
        "train": trainer.fit_loop,
        "val": trainer.fit_loop.epoch_loop.val_loop if trainer.state.fn == "fit" else trainer.validate_loop,
        "test": trainer.test_loop,
        "predict": trainer.predict_loop,
    }
    combined = loops[phase]._combined_loader
    if combined is None:
        return None
    lengths = [length for each in combined.flattened if (length := _length_of(each)) is not None]
    if len(lengths) < len(combined.flattened):
        return "unknown"
    if phase == "train":
        return min(lengths) if combined._mode == "min_size" else max(lengths)
    return lengths[0] if len(lengths) == 1 else lengths


def read_lengths(capture: LightningCapture, trainer: Any, phase: str) -> None:
    lengths, data = lengths_of(trainer, phase), capture.keys["data"]
    if phase == "train" and lengths == "unknown":
        data["train_unsized"] = True
        data.setdefault("train", "unknown")
    elif lengths is not None and data.setdefault(phase, lengths) != lengths:
        capture.give_up(f"the {phase} loader's length changes during the job, which is not modelled")


def read_data(capture: LightningCapture, trainer: Any, stage: str) -> None:
    """The lengths of the loaders that this stage has made."""
    for phase in {"train": ("train", "val"), "sanity": ("val",), "validate": ("val",)}.get(stage, (stage,)):
        read_lengths(capture, trainer, phase)


def _steps_as_usual(profiler: Any) -> bool:
    stock = next(each for each in reversed(type(profiler).__mro__) if each.__name__ == "PyTorchProfiler")
    methods = [getattr(type(profiler), name) is getattr(stock, name) for name in ("start", "stop")]
    return all(methods) and set(profiler.STEP_FUNCTIONS) == set(STEP_FUNCTIONS)


def _stock_classes(callbacks: list[Any]) -> set[str]:
    """The class of Lightning's that each callback is, or builds on."""
    lines = [
        [each for each in type(one).__mro__ if each.__module__.startswith(PACKAGES)] for one in callbacks
    ]
    return {line[0].__name__ for line in lines if line}


def read_call(capture: LightningCapture, trainer: Any, model: Any) -> None:
    capture.keys["calls"].append(trainer.state.fn.value)
    capture.keys["trainer"] = capture.keys["trainer"] or options_of(trainer)
    if getattr(model, "_compiler_ctx", None) is not None:
        capture.keys["model"] = {"compiled": True}
    seen = capture.keys.setdefault("seen", {"by": "run", "options": {"callbacks": []}})["options"]
    seen["callbacks"] = sorted(_stock_classes(trainer.callbacks) | set(seen["callbacks"]))
    if is_a(trainer.profiler, "PyTorchProfiler") and not _steps_as_usual(trainer.profiler):
        capture.give_up(
            "the profiler's start, stop or STEP_FUNCTIONS is the job's own, which is not modelled"
        )
    if (seconds := getattr(trainer, "_val_check_time_interval", None)) is not None:
        capture.keys["trainer"].pop("val_check_interval", None)
        seen["val_check_interval"] = {"seconds": seconds}


def read_resume(capture: LightningCapture, trainer: Any) -> None:
    done_count = trainer.fit_loop.epoch_loop.batch_progress.total.processed
    if done_count == 0:
        return
    if trainer.ckpt_path is not None and done_count % trainer.num_training_batches == 0:
        capture.keys["resume_epoch"] = done_count // trainer.num_training_batches
    else:
        capture.give_up("this fit goes on from inside an epoch or from an earlier fit, which is not modelled")


def may_end_otherwise(trainer: Any) -> bool:
    """Whether more than the options decides when the fit ends."""
    is_uneven = not trainer.lightning_module.automatic_optimization and trainer.max_steps != -1
    return is_uneven or any(
        is_a(each, "EarlyStopping", "Timer", "GradientAccumulationScheduler") for each in trainer.callbacks
    )


def read_end_of_fit(capture: LightningCapture, trainer: Any) -> None:
    """Say how the fit really ended, where the options alone would not."""
    batch_count, options = capture.batch_counts["train"], capture.keys["trainer"]
    if trainer.should_stop and batch_count > 0:
        capture.keys["faults"] = {"stop_at": f"train:{batch_count - 1}"}
    if "max_steps" in options and may_end_otherwise(trainer) and "resume_epoch" not in capture.keys:
        # Updates were not one for so many batches, so the limit is restated in batches.
        options.pop("accumulate_grad_batches", None)
        has_reached_limit = trainer.global_step >= trainer.max_steps
        options["max_steps"] = (
            batch_count if has_reached_limit else max(options["max_steps"], batch_count + 1)
        )
