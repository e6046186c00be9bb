"""PyTorch has one recorder for the process, and crashes when it is shared or a range outlives it."""

from __future__ import annotations

import functools
import gc
import itertools
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd.profiler import record_function
from torch.profiler import ProfilerAction

_holder: Guard | None = None


def _with_subclasses(base: type) -> list[type]:
    return [base, *(each for child in type.__subclasses__(base) for each in _with_subclasses(child))]


def _is_warming_up(profile: Any) -> bool:
    inner = vars(profile).get("profiler")
    if not getattr(inner, "entered", False) or type(profile).__module__.startswith("profsim."):
        return False
    # With acc_events a later cycle still holds the results of the one before.
    in_step = getattr(profile, "acc_events", False) and profile.step_rec_fn is not None
    return profile.current_action == ProfilerAction.WARMUP and (inner.kineto_results is None or in_step)


def _any_is_warming_up() -> bool:
    """PyTorch has no call that tells, so its profile objects are asked."""
    classes = _with_subclasses(torch.profiler.profile)
    return any(type(each) in classes and _is_warming_up(each) for each in gc.get_referrers(*classes))


def _require_free_recorder() -> None:
    if _holder is not None:
        raise RuntimeError("another PyTorch profiler is warming up or recording, and only one can")
    if torch._C._autograd._profiler_enabled():
        raise RuntimeError("another PyTorch profiler is recording, and only one can")
    if _any_is_warming_up():
        gc.collect()  # one that a failed job left behind is in nobody's way
        if _any_is_warming_up():
            raise RuntimeError("another PyTorch profiler is warming up, and only one can")


class Guard:
    """Holds the recorder from a warm-up to its window's end, and wraps two of PyTorch's methods meanwhile."""

    def __init__(self) -> None:
        global _holder
        _require_free_recorder()
        _holder = self
        self._thread = threading.get_ident()
        self._wrapped: list[tuple[type, str, Any, Any]] = []
        self._ranges: weakref.WeakValueDictionary[int, record_function] = weakref.WeakValueDictionary()

    def give_way_by(self, stop: Callable[[], None]) -> None:
        """Call `stop` before any other profiler begins."""

        def prepare(original: Any, profile: Any) -> Any:
            if self._is_holder():
                stop()
            return original(profile)

        self._wrap(torch.autograd.profiler.profile, "_prepare_trace", prepare)

    def note_ranges(self) -> None:
        numbers = itertools.count()

        def enter(original: Any, opened: Any) -> Any:
            entered = original(opened)
            if self._is_holder():
                self._ranges[next(numbers)] = opened
            return entered

        self._wrap(record_function, "__enter__", enter)

    def close_ranges(self) -> None:
        """PyTorch ends a range once, so its owner's own exit, earlier or later, does nothing."""
        for opened in reversed(list(self._ranges.values())):
            opened.__exit__(None, None, None)
        self._ranges.clear()

    def release(self) -> None:
        global _holder
        _holder = None
        for owner, name, original, wrapper in self._wrapped:
            if vars(owner)[name] is wrapper:
                setattr(owner, name, original)

    def _is_holder(self) -> bool:
        return _holder is self and threading.get_ident() == self._thread

    def _wrap(self, owner: type, name: str, around: Callable[[Any, Any], Any]) -> None:
        original = vars(owner)[name]

        @functools.wraps(original)
        def wrapper(self: Any) -> Any:
            return around(original, self)

        uncompiled = torch.compiler.disable(wrapper) if "torch._dynamo" in sys.modules else wrapper
        setattr(owner, name, uncompiled)
        self._wrapped.append((owner, name, original, uncompiled))
