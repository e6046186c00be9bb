"""Refuse a bad argument when a profiler is made, since nothing may raise once the job runs."""

from __future__ import annotations

import inspect
import numbers
import os
import warnings
from collections.abc import Callable
from typing import Any

import torch
from profsim._safe.guard import why_recorder_is_taken
from profsim._safe.report import warn
from profsim._safe.schedules import NUMBER_DEFAULTS, GivenSchedule
from torch.autograd.profiler import profile as AutogradProfile  # noqa: N812
from torch.profiler import ProfilerActivity
from torch.profiler.profiler import _KinetoProfile
from torch.profiler.profiler import profile as TorchProfile  # noqa: N812

Handler = Callable[[Any], object]
TORCH_PARAMETERS = inspect.signature(TorchProfile).parameters
# Those that PyTorch hands on, and looks at only as a window opens.
_CHECKED_LATE = set(TORCH_PARAMETERS) & set(inspect.signature(AutogradProfile).parameters) - {"use_cuda"}


def require(owner: str, kind: Any, wanted: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is numbers.Integral):
            raise TypeError(f"{owner}'s {name} must be {wanted}, and is {value!r}")


def check_file_arguments(owner: str, dirpath: object, filename: object, use_gzip: object) -> None:
    require(owner, (str, os.PathLike, type(None)), "a path", dirpath=dirpath)
    require(owner, (str, type(None)), "a string", filename=filename)
    require(owner, bool, "True or False", use_gzip=use_gzip)


def take_schedule(owner: str, options: dict[str, Any], **counts: Any) -> GivenSchedule:
    """Take `schedule` out of the options. It stands in for the numbers."""
    skip_first_wait = counts.pop("skip_first_wait")
    require(owner, numbers.Integral, "a whole number", **counts)
    require(owner, (numbers.Integral, bool), "a whole number", skip_first_wait=skip_first_wait)
    counts["skip_first_wait"] = skip_first_wait
    if "schedule" not in options:
        return GivenSchedule.of_numbers(counts)
    if changed := [name for name, count in counts.items() if count != NUMBER_DEFAULTS[name]]:
        raise TypeError(f"{owner} takes schedule or {' and '.join(changed)}, not both")
    return GivenSchedule.of_argument(options.pop("schedule"))


def usable_handler(owner: str, handler: Any) -> Handler | None:
    if handler is torch.profiler.tensorboard_trace_handler:
        warn(
            f"{owner}: on_trace_ready is tensorboard_trace_handler itself, which writes nothing, so traces "
            'go to dirpath instead; to choose their folder, pass tensorboard_trace_handler("folder")'
        )
        return None
    require(owner, (Callable, type(None)), "a function", on_trace_ready=handler)
    usable: Handler | None = handler
    return usable


def recorder_options(owner: str, options: dict[str, Any]) -> dict[str, Any]:
    """For `torch.profiler.profile`. Making one would start the CUDA driver, which a fork does not survive."""
    for name in options:
        if name not in TORCH_PARAMETERS:
            raise TypeError(f"{owner} got an unexpected keyword argument {name!r}")
    checked = dict(options)
    activities = [ProfilerActivity.CPU]
    if checked.get("activities") is not None:
        activities = checked["activities"] = list(checked["activities"])
    callback = checked.get("custom_trace_id_callback")
    require(owner, (Callable, type(None)), "a function", custom_trace_id_callback=callback)
    if late := {name: checked[name] for name in _CHECKED_LATE & set(checked)}:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # PyTorch gives them again
            _KinetoProfile(activities=activities, **late)
            AutogradProfile(use_kineto=True, **late).config()
    return checked


def check_filters(profile: Any) -> None:
    """Only Kineto knows the names in `activities=[{CUDA: [...]}]`, so it is turned on and off to ask."""
    filters = getattr(profile, "activity_filters", None)
    if not filters or why_recorder_is_taken():
        return
    config = AutogradProfile(use_kineto=True).config()
    activities = set(filters) & torch.profiler.supported_activities()
    if activities:
        torch.autograd._prepare_profiler(config, activities, activity_filter=filters)
        torch.autograd._enable_profiler(config, activities)
        torch.autograd._disable_profiler()
