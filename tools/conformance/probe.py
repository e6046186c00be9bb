"""Run one `profsim repro` script in this process, and log what it does as it happens.

The log is written line by line, so it holds all that came before a crash.
"""

from __future__ import annotations

import json
import sys
import traceback
import warnings
from collections.abc import Iterable
from typing import Any, TextIO

import torch
from outcome import MARKER


class Probe:
    def __init__(self, log: TextIO) -> None:
        self._log = log
        self._names: dict[str, Any] = {"__name__": "__main__"}
        self._recording: object | None = None

    def run(self, script: str, folder: str) -> None:
        if hasattr(torch.profiler.profile, "start_trace"):
            self._watch_recordings()
        self._watch_ranges()
        self._watch_summaries()
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_, **__: self._note(warning=str(message))
        sys.argv = ["repro.py", folder]
        try:
            exec(compile(script, "repro.py", "exec"), self._names)
        except Exception as error:
            traceback.print_exc()
            self._note(raised=type(error).__name__, text=str(error))
            # Freeing the trainer would let a profiler that is still running write one more trace.
            self._error = error
            return
        if hasattr(self._names["profiler"], "function_events"):
            self._note_summary(event.name for event in self._names["profiler"].function_events or [])

    def _note(self, **fact: Any) -> None:
        print(json.dumps(fact), file=self._log, flush=True)

    def _note_summary(self, names: Iterable[str]) -> None:
        self._note(summary=[name for name in names if MARKER.fullmatch(name)])

    def _action(self) -> str:
        profiler = self._names["profiler"]
        action = getattr(getattr(profiler, "profiler", None), "current_action", None)
        action = getattr(profiler, "current_action", action)
        return "NONE" if action is None else str(action.name)

    def _watch_recordings(self) -> None:
        profile: Any = torch.profiler.profile
        start, stop = profile.start_trace, profile.stop_trace

        def started(profiler: Any) -> None:
            start(profiler)
            self._recording = object()

        def stopped(profiler: Any) -> None:
            self._recording = None
            stop(profiler)

        profile.start_trace, profile.stop_trace = started, stopped

    def _watch_ranges(self) -> None:
        ranges: Any = torch.autograd.profiler.record_function
        enter, leave = ranges.__enter__, ranges.__exit__

        def entered(opened: Any) -> Any:
            if opened.name.startswith("batch/"):
                self._note(batch=opened.name, action=self._action())
            opened.recording = self._recording
            return enter(opened)

        def left(opened: Any, *exception: Any) -> Any:
            if opened.recording and self._recording and opened.recording is not self._recording:
                self._note(stale_range=opened.name)
            return leave(opened, *exception)

        ranges.__enter__, ranges.__exit__ = entered, left

    def _watch_summaries(self) -> None:
        profile: Any = torch.profiler.profile
        key_averages = profile.key_averages

        def watched(profiler: Any) -> Any:
            averages = key_averages(profiler)
            self._note_summary(event.key for event in averages)
            return averages

        profile.key_averages = watched
