"""Describe a live Trainer as a scenario."""

from __future__ import annotations

import copy
import inspect
import math
import sys
import warnings
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import torch

from profsim.lightning._draft import Draft, is_a, is_lightnings, overrides
from profsim.lightning._read_loaders import UNKNOWN, read_loaders
from profsim.lightning._read_profiler import read_profiler


def _steps_with_step_function(draft: Draft) -> bool:
    """Whether the profiler is Lightning's, which counts each call of `training_step`, whoever makes it."""
    return not {"policy", "kind"} & set(draft.scenario["profiler"])


def _classes_of(callback: Any) -> Iterator[dict[str, Any]]:
    """Its own class, and the one of Lightning's that it builds on, as LightningCLI would name them."""
    stock = next((each for each in type(callback).__mro__ if is_lightnings(each)), None)
    if stock is not type(callback):
        yield {"class_path": type(callback).__name__}
    if stock is not None:
        numbers = {name.lstrip("_"): value for name, value in vars(callback).items() if _is_number(value)}
        if stock is type(callback) and stock.__name__ == "GradientAccumulationScheduler":
            factors = vars(callback)["scheduling"]
            numbers["scheduling"] = {str(epoch): factor for epoch, factor in factors.items()}
        yield {"class_path": f"{stock.__module__}.{stock.__name__}", "init_args": numbers}


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _options_of(trainer: Any, stock: type, callbacks: list[Any]) -> dict[str, Any]:
    """What it shows of the options that its class takes. The core decides what they mean."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # some are deprecated as attributes
        values = {name: getattr(trainer, name, "") for name in inspect.signature(stock).parameters}
    options = {name: value for name, value in values.items() if value is None or _is_number(value)}
    if values["num_sanity_val_steps"] == math.inf:
        options["num_sanity_val_steps"] = -1
    if (seconds := getattr(trainer, "_val_check_time_interval", None)) is not None:
        options["val_check_interval"] = {"seconds": seconds}
    options.update(
        devices=trainer.num_devices, callbacks=[one for each in callbacks for one in _classes_of(each)]
    )
    return options


def _optimizers_in(value: Any) -> Iterator[torch.optim.Optimizer]:
    if isinstance(value, torch.optim.Optimizer):
        yield value
    elif isinstance(value, (Mapping, list, tuple)):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _optimizers_in(each)


def _repeats_closure(model: Any, draft: Draft) -> bool:
    """An optimizer that needs a closure, as LBFGS does, runs `training_step` as often as it likes."""
    stand_in = copy.copy(model)
    vars(stand_in)["_trainer"] = None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            optimizers = list(_optimizers_in(stand_in.configure_optimizers()))
    except Exception:  # it needs the trainer, or setup()
        draft.notes.append("this holds if the optimizer runs training_step once a batch, as LBFGS does not")
        return "LBFGS" in getattr(getattr(model.configure_optimizers, "__code__", None), "co_names", ())
    closures = [inspect.signature(each.step).parameters.get("closure") for each in optimizers]
    return any(closure is not None and closure.default is closure.empty for closure in closures)


def _read_optimization(model: Any, trainer: Any, draft: Draft) -> None:
    if not model.automatic_optimization:
        if trainer.max_steps != -1 and not trainer.fast_dev_run:
            draft.lacks(
                "trainer.max_steps",
                "how many batches max_steps allows: under manual optimization it counts each step()",
            )
    elif _steps_with_step_function(draft) and overrides(model, "configure_optimizers"):
        if _repeats_closure(model, draft):
            draft.cannot_tell(
                "the optimizer runs training_step several times for each batch, and each run steps "
                "PyTorchProfiler; ScheduledProfiler steps once a batch"
            )
        elif overrides(model, "optimizer_step"):
            draft.notes.append("this holds if your optimizer_step runs its closure once")


def _read_data(trainer: Any, model: Any, train: Any, val: Any, datamodule: Any, draft: Draft) -> None:
    owner = datamodule if datamodule is not None else model
    data = {"train": read_loaders("train", train, owner, trainer, draft), "val": None}
    if owner is None and train is None and val is None:
        data["val"] = UNKNOWN
    elif model is None or overrides(model, "validation_step"):
        data["val"] = read_loaders("val", val, owner, trainer, draft)
    draft.scenario["data"] = data


def draft_of(trainer: Any, model: Any, train: Any, val: Any, datamodule: Any) -> Draft:
    compiled = is_a(model, "OptimizedModule")
    model = model._orig_mod if compiled else model
    stock = next(each for each in type(trainer).__mro__[::-1] if each.__name__ == "Trainer")
    added = copy.copy(model).configure_callbacks() if overrides(model, "configure_callbacks") else []
    callbacks = [*trainer.callbacks, *(added if isinstance(added, (list, tuple)) else [added])]
    draft = Draft()
    draft.scenario.update(
        stack={
            "torch": torch.__version__,
            "lightning": sys.modules[stock.__module__.split(".")[0]].__version__,
        },
        host="lightning",
        profiler=read_profiler(trainer.profiler, draft),
        seen={"by": "object", "options": _options_of(trainer, stock, callbacks)},
        model={"compiled": compiled},
    )
    _read_data(trainer, model, train, val, datamodule, draft)
    if model is not None:
        _read_optimization(model, trainer, draft)
    if trainer.fit_loop.epoch_loop.batch_progress.total.ready > 0:
        draft.cannot_tell("this trainer has trained already, and fit() goes on from there; check a new one")
    return draft
