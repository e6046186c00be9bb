"""PyTorch's recorder, as the device that the safe policy drives."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd.profiler import record_function

from profsim._native import Window
from profsim.lightning._trace_file import TraceFolder


def describe_window(window: Window) -> str:
    last_step = window.first_step + window.step_count - 1
    steps = f"step {last_step}" if window.step_count == 1 else f"steps {window.first_step}-{last_step}"
    return f"{window.phase.name} {steps}" + (" (partial)" if window.partial else "")


class Recorder:
    """Owns every range that the profiler opens, so that none can outlive its recording."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.folder: TraceFolder | None = None
        self.written: list[str] = []
        self.losses: list[str] = []
        self.last_delivered: torch.profiler.profile | None = None
        self._options = options
        self._profile: torch.profiler.profile | None = None
        self._failure = ""
        self._ranges: list[record_function] = []
        self._step: int | None = None  # set only while recording
        self._step_range: record_function | None = None
        self._last_busy_step: int | None = None

    # What the policy calls.

    def prepare(self) -> bool:
        return self._attempt(self._prepare)

    def start(self) -> bool:
        self._last_busy_step = None
        return self._attempt(lambda: self._prepared().start_trace())

    def stop(self) -> bool:
        self._step = self._step_range = None
        while self._ranges:
            self.close_range(self._ranges[-1])
        return self._attempt(lambda: self._prepared().stop_trace())

    def enter_step(self, step: int) -> None:
        self._step = step

    def last_busy_step(self) -> int | None:
        return self._last_busy_step

    def deliver(self, window: Window) -> bool:
        self.last_delivered = self._profile
        return self._attempt(lambda: self._save(window))

    def lost(self, window: Window) -> None:
        self.losses.append(f"the trace of {describe_window(window)} is lost: {self._failure}")

    # What the trainer's hooks call. Each does nothing unless a recording is on.

    def open_range(self, name: str) -> record_function | None:
        if self._step is None:
            return None
        self._ranges.append(record_function(name).__enter__())
        return self._ranges[-1]

    def close_range(self, opened: record_function | None) -> None:
        if opened is not None and opened in self._ranges:
            self._ranges.remove(opened)
            opened.__exit__(None, None, None)

    def open_step(self) -> None:
        """The policy enters a step before anyone knows that a batch will come, so the label waits for one."""
        if self._step_range is None:
            self._step_range = self.open_range(f"ProfilerStep#{self._step}")

    def begin_batch(self) -> None:
        self.open_step()
        if self._step is not None:
            self._last_busy_step = self._step

    def end_batch(self) -> None:
        self.close_range(self._step_range)
        self._step_range = None

    def _prepare(self) -> None:
        if torch._C._autograd._profiler_enabled():
            raise RuntimeError("another PyTorch profiler is recording, and only one can")
        self._profile = torch.profiler.profile(**self._options)
        self._profile.prepare_trace()

    def _prepared(self) -> torch.profiler.profile:
        assert self._profile is not None
        return self._profile

    def _save(self, window: Window) -> None:
        if self.folder is None:
            raise RuntimeError("dirpath is not set, and the trainer has no log folder")
        self.written.append(f"{describe_window(window)}: {self.folder.save(self._prepared(), window)}")

    def _attempt(self, call: Callable[[], None]) -> bool:
        self._failure = "it was interrupted"
        try:
            call()
        except Exception as error:
            self._failure = f"{type(error).__name__}: {error}"
            return False
        return True
