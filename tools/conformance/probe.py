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

    def run(self, script: str, folder: str) -> None:
        self._watch_batches()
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

    def _watch_batches(self) -> None:
        ranges: Any = torch.autograd.profiler.record_function
        enter = ranges.__enter__

        def watched(opened: Any) -> Any:
            if opened.name.startswith("batch/"):
                self._note(batch=opened.name, action=self._action())
            return enter(opened)

        ranges.__enter__ = watched

    def _watch_summaries(self) -> None:
        profile: Any = torch.profiler.profile
        key_averages = profile.key_averages

        def watched(profiler: Any) -> Any:
            averages = key_averages(profiler)
            self._note_summary(event.key for event in averages)
            return averages

        profile.key_averages = watched
