"""Describe a live Trainer as a scenario."""

from __future__ import annotations

import inspect
import math
import sys
from collections.abc import Mapping
from typing import Any

import torch
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset

from profsim.lightning._profiler import ScheduledProfiler

SCHEDULE_NUMBERS = ("wait", "warmup", "active", "repeat", "skip_first", "skip_first_wait")
MOST_STEPS_SAMPLED = 10_000
TRAINER_OPTIONS = (
    "max_epochs",
    "max_steps",
    "num_sanity_val_steps",
    "limit_train_batches",
    "limit_val_batches",
    "limit_test_batches",
    "limit_predict_batches",
    "val_check_interval",
    "check_val_every_n_epoch",
    "accumulate_grad_batches",
)


class NotModelled(Exception):
    pass


def is_a(value: object, class_name: str) -> bool:
    """By name, since each of Lightning's two packages has its own classes."""
    return any(each.__name__ == class_name for each in type(value).__mro__)


def overrides(owner: object, hook: str) -> bool:
    method = getattr(owner, hook, None)
    return method is not None and not method.__module__.startswith(
        ("lightning.pytorch.core", "pytorch_lightning.core")
    )


def schedule_of(profiler: Any) -> Any:
    if profiler._profiler_kwargs.get("schedule") is None:
        return "none"
    function = profiler._profiler_kwargs["schedule"]._schedule
    if function is profiler._default_schedule():
        return "default"
    if getattr(function, "__module__", "") == torch.profiler.schedule.__module__ and inspect.isfunction(
        function
    ):
        numbers = inspect.getclosurevars(function).nonlocals
        if "active" in numbers:
            return {name: numbers[name] for name in SCHEDULE_NUMBERS if name in numbers}
    # Lightning asks from step 1, and no more once a phase has saved, so these steps are all that matter.
    actions = [function(0).name]
    while len(actions) < MOST_STEPS_SAMPLED:
        actions.append(function(len(actions)).name)
        if actions[-1] == "RECORD_AND_SAVE":
            return {"actions": actions}
    raise NotModelled(f"its schedule is a function that saves nothing in {MOST_STEPS_SAMPLED:,} steps")


def profiler_of(profiler: Any) -> dict[str, Any]:
    if isinstance(profiler, ScheduledProfiler):
        return {"policy": "safe", "schedule": profiler._numbers}
    if is_a(profiler, "AdvancedProfiler") or is_a(profiler, "SimpleProfiler"):
        return {"kind": "advanced" if is_a(profiler, "AdvancedProfiler") else "simple"}
    if is_a(profiler, "PassThroughProfiler"):
        raise NotModelled("it has no profiler")
    if not is_a(profiler, "PyTorchProfiler"):
        raise NotModelled(f"its profiler is a {type(profiler).__name__}")
    if not torch.autograd.kineto_available():
        raise NotModelled("this PyTorch build has no Kineto, so Lightning ignores every schedule")
    spec = {"schedule": schedule_of(profiler), "record_module_names": bool(profiler._record_module_names)}
    given = {**profiler._profiler_kwargs}
    if "on_trace_ready" in given:
        handler = given.pop("on_trace_ready")
        uncalled = handler is torch.profiler.tensorboard_trace_handler
        spec["handler"] = "none" if handler is None else "uncalled" if uncalled else "tensorboard"
    if "acc_events" in given:
        spec["acc_events"] = bool(given.pop("acc_events"))
    given.pop("schedule", None)
    given.update(export_to_chrome=bool(profiler._export_to_chrome), emit_nvtx=bool(profiler._emit_nvtx))
    spec["extra_arguments"] = {
        name: value if isinstance(value, bool) else "given" for name, value in given.items()
    }
    return spec


def batch_count(loader: Any, trainer: Any) -> int | None:
    """The batches that one process gets, or None for a loader with no length."""
    if isinstance(loader, int):
        return loader
    try:
        count = len(loader)
    except (TypeError, NotImplementedError):
        return None
    connector = trainer._accelerator_connector
    if not (
        connector.use_distributed_sampler and connector.is_distributed and isinstance(loader, DataLoader)
    ):
        return count
    if isinstance(loader.dataset, IterableDataset) or isinstance(loader.sampler, DistributedSampler):
        return count
    if loader.batch_size is None:
        return None
    # Lightning will give the loader a DistributedSampler.
    share: int = math.ceil(len(loader.sampler) / (trainer.num_devices * trainer.num_nodes))  # type: ignore[arg-type]
    return share // loader.batch_size if loader.drop_last else math.ceil(share / loader.batch_size)


def batch_counts(loaders: Any, trainer: Any) -> Any:
    if isinstance(loaders, Mapping):
        loaders = list(loaders.values())
    several = isinstance(loaders, (list, tuple)) and all(
        isinstance(each, (int, DataLoader)) for each in loaders
    )
    counts = [batch_count(each, trainer) for each in (loaders if several else [loaders])]
    return "unknown" if None in counts else counts


def data_of(phase: str, loaders: Any, owner: Any, trainer: Any) -> Any:
    hook = f"{phase}_dataloader"
    if loaders is None and overrides(owner, hook):
        try:
            loaders = getattr(owner, hook)()
        except Exception:  # it needs setup(), which is for the trainer to call
            return "unknown"
    return None if loaders is None else batch_counts(loaders, trainer)


def scenario_of(trainer: Any, model: Any, train: Any, val: Any, datamodule: Any) -> dict[str, Any]:
    if getattr(trainer, "_val_check_time_interval", None) is not None:
        raise NotModelled("it validates by the clock")
    options = {name: getattr(trainer, name) for name in TRAINER_OPTIONS}
    if options["num_sanity_val_steps"] == math.inf:
        options["num_sanity_val_steps"] = -1
    compiled = is_a(model, "OptimizedModule")
    model = model._orig_mod if compiled else model
    owner = datamodule if datamodule is not None else model
    data = {"train": data_of("train", train, owner, trainer), "val": data_of("val", val, owner, trainer)}
    if model is not None and not overrides(model, "validation_step"):
        data["val"] = None
    elif owner is None and train is None and val is None:
        data["val"] = "unknown"
    package = next(each.__module__ for each in type(trainer).__mro__[::-1] if each.__name__ == "Trainer")
    return {
        "stack": {"torch": torch.__version__, "lightning": sys.modules[package.split(".")[0]].__version__},
        "host": "lightning",
        "profiler": profiler_of(trainer.profiler),
        "trainer": options,
        "data": data,
        "model": {"compiled": compiled},
        "callbacks": ["swa"]
        if any(is_a(each, "StochasticWeightAveraging") for each in trainer.callbacks)
        else [],
    }
