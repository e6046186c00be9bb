"""Describe a live Trainer as a scenario."""

from __future__ import annotations

import copy
import inspect
import math
import sys
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import torch

from profsim.lightning._draft import Draft, NotModelled, is_a, is_lightnings, overrides
from profsim.lightning._read_loaders import UNKNOWN, read_loaders
from profsim.lightning._read_profiler import read_profiler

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


def _steps_with_step_function(draft: Draft) -> bool:
    """Whether the profiler is Lightning's, which counts each call of `training_step`, whoever makes it."""
    return not {"policy", "kind"} & set(draft.scenario["profiler"])


def _read_callback(callback: Any, draft: Draft) -> None:
    if is_a(callback, "StochasticWeightAveraging"):
        draft.scenario["callbacks"] = ["swa"]
    elif is_a(callback, "ModelCheckpoint") and callback._every_n_train_steps:
        draft.scenario["checkpoint_every"] = callback._every_n_train_steps
    elif is_a(callback, "GradientAccumulationScheduler"):
        draft.lacks("trainer.accumulate_grad_batches", "the accumulation, which a callback changes by epoch")
    elif is_a(callback, "BatchSizeFinder") or is_a(callback, "LearningRateFinder"):
        draft.lacks("callbacks", "what the trial batches of a tuning callback leave of the job")
    elif is_a(callback, "EarlyStopping"):
        draft.notes.append(
            "this holds if EarlyStopping does not end the run first; --set faults.stop_at=val:N tries a stop"
        )
    elif is_a(callback, "Timer") and callback._duration is not None:
        draft.notes.append("this holds if max_time does not end the run first")
    elif "profil" in type(callback).__name__.lower() and not is_lightnings(type(callback)):
        draft.cannot_tell(
            f"the callback {type(callback).__name__} seems to profile, and its code is not read"
        )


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
    if getattr(trainer, "_val_check_time_interval", None) is not None:
        raise NotModelled("it validates by the clock")
    options = {name: getattr(trainer, name) for name in TRAINER_OPTIONS}
    if options["num_sanity_val_steps"] == math.inf:
        options["num_sanity_val_steps"] = -1
    if trainer.fast_dev_run:
        options["fast_dev_run"] = trainer.fast_dev_run
    if trainer.min_epochs or trainer.min_steps:
        options.update(min_epochs=trainer.min_epochs, min_steps=trainer.min_steps)
    compiled = is_a(model, "OptimizedModule")
    model = model._orig_mod if compiled else model
    package = next(each.__module__ for each in type(trainer).__mro__[::-1] if each.__name__ == "Trainer")
    draft = Draft()
    draft.scenario.update(
        stack={"torch": torch.__version__, "lightning": sys.modules[package.split(".")[0]].__version__},
        host="lightning",
        profiler=read_profiler(trainer.profiler, draft),
        trainer=options,
        model={"compiled": compiled},
        ranks=trainer.num_devices * trainer.num_nodes,
    )
    _read_data(trainer, model, train, val, datamodule, draft)
    own_callbacks = copy.copy(model).configure_callbacks() if overrides(model, "configure_callbacks") else []
    for callback in [
        *trainer.callbacks,
        *(own_callbacks if isinstance(own_callbacks, (list, tuple)) else [own_callbacks]),
    ]:
        _read_callback(callback, draft)
    if model is not None:
        _read_optimization(model, trainer, draft)
    if trainer.fit_loop.epoch_loop.batch_progress.total.ready > 0:
        draft.cannot_tell("this trainer has trained already, and fit() goes on from there; check a new one")
    return draft
