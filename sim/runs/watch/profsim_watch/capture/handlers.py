"""Describe an `on_trace_ready` handler by what it was seen to do."""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

NEW_FILE = "export_chrome_trace"
STEP_FIELD = "{step}"


class Read(NamedTuple):
    """A call that reads a profiler's results."""

    call: str
    path: str = ""
    overwrites: bool = False


def usual_handler(handler: Any) -> str | None:
    """The scenario's word for it, unless it is the user's own."""
    if handler is None:
        return "none"
    if getattr(handler, "__module__", "") != "torch.profiler.profiler":
        return None
    names = {
        "tensorboard_trace_handler": "uncalled",
        "tensorboard_trace_handler.<locals>.handler_fn": "tensorboard",
    }
    return names.get(getattr(handler, "__qualname__", ""))


def _possible_names(path: str, step: int) -> list[str]:
    """The ways in which the path may have been made, likeliest first. "" is a name that is new each time."""
    if STEP_FIELD in path or not path:
        return [""]
    numbers = [each for each in re.finditer(r"\d+", path) if each.group() == str(step)]
    by_step = [path[: each.start()] + STEP_FIELD + path[each.end() :] for each in reversed(numbers)]
    has_timestamp = re.search(r"\d{6}|\d\d\D\d\d\D\d\d", os.path.basename(path))
    return ["", *by_step, path] if has_timestamp else [*by_step, path, ""]


class ObservedHandler:
    def __init__(self) -> None:
        self.is_uniform = True
        """Whether one list of calls describes every time that it ran."""
        self._calls: list[str] | None = None
        self._names: list[list[str]] = []

    def observe(self, reads: list[Read], step: int) -> None:
        if self._calls is None:
            self._calls = [read.call for read in reads]
            self._names = [_possible_names(read.path, step) for read in reads]
        if self._calls != [read.call for read in reads]:
            self.is_uniform = False
            return
        for names, read in zip(self._names, reads):
            names[:] = [
                name
                for name in names
                if (name.replace(STEP_FIELD, str(step)) == read.path if name else not read.overwrites)
            ]
        self.is_uniform = self.is_uniform and all(self._names)

    def spec(self) -> list[Any]:
        if self._calls is None:
            return [NEW_FILE]  # it never ran, so this changes nothing, and it is what most handlers do
        if not self.is_uniform:
            return []
        return [
            {"export_to": names[0]} if names[0] else call for call, names in zip(self._calls, self._names)
        ]
