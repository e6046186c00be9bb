"""Refuse a bad argument when a profiler is made, since nothing may raise once the job runs."""

from __future__ import annotations

import inspect
import numbers
import os
from collections.abc import Callable
from typing import Any

import torch
from profsim._safe.report import warn
from profsim._safe.schedules import NUMBER_DEFAULTS, GivenSchedule

Handler = Callable[[Any], object]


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
    """What each recording passes to `torch.profiler.profile`, once PyTorch has accepted it."""
    known = inspect.signature(torch.profiler.profile.__init__).parameters
    for name in options:
        if name not in known or name == "self":
            raise TypeError(f"{owner} got an unexpected keyword argument {name!r}")
    checked = dict(options)
    if checked.get("activities") is not None:
        checked["activities"] = list(checked["activities"])
    torch.profiler.profile(**checked)
    return checked
