"""Run one job in this process, and log what it does as it happens.

The log is written line by line, so it holds all that came before a crash.
"""

from __future__ import annotations

import itertools
import json
import os
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterable
from typing import Any, TextIO

import torch
from outcome import MARKER


class Probe:
    def __init__(self, log: TextIO) -> None:
        self.names: dict[str, Any] = {"__name__": "__main__"}
        """A script's globals. Batches are logged with the action of the one named `profiler`."""
        self._log = log
        self._recording: object | None = None
        # Freeing a profiler that is still running could write one more trace, or crash.
        self._kept: list[object] = []

    def run(self, job: Callable[[Probe], None]) -> None:
        if hasattr(torch.profiler.profile, "start_trace"):
            self._watch_recordings()
        self._watch_ranges()
        self._watch_summaries(torch.profiler.profile)
        self._watch_exports()
        if hasattr(torch.profiler.profile, "export_memory_timeline"):
            self._watch_memory_timelines()
        if "profsim.torch" in sys.modules:
            self._watch_safe_profilers()
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_, **__: self._note(warning=str(message))
        try:
            job(self)
        except SystemExit as leaving:
            if leaving.code:
                raise
        except Exception as error:
            traceback.print_exc()
            self._note(raised=type(error).__name__, text=str(error))
            self._kept.append(error)

    def guard_recorder(self) -> None:
        """End the run at a recorder call that is out of order, as the scripts of `repro --guard` do."""
        order = ["prepare_trace", "start_trace", "stop_trace"]
        due = itertools.cycle(order)

        def guarded(name: str, method: Callable[[Any], None]) -> Callable[[Any], None]:
            def call(profiler: Any) -> None:
                if (expected := next(due)) != name:
                    print(f"\nout of order: {name}() where {expected}() is due", file=sys.stderr, flush=True)
                    os._exit(1)
                self._kept.append(profiler)
                method(profiler)

            return call

        for name in order:
            setattr(torch.profiler.profile, name, guarded(name, getattr(torch.profiler.profile, name)))

    def note_summary(self, names: Iterable[str]) -> None:
        self._note(summary=[name for name in names if MARKER.fullmatch(name)])

    def _note(self, **fact: Any) -> None:
        print(json.dumps(fact), file=self._log, flush=True)

    def _action(self) -> str:
        profiler = self.names.get("profiler")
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

    def _watch_safe_profilers(self) -> None:
        """They name and copy files, and answer for an empty profile, without PyTorch."""
        self._watch_summaries(sys.modules["profsim.torch"].profile)
        recording = sys.modules["profsim._safe.recording"]
        write = recording.write_trace

        def watched(exported: str, path: str, *facts: Any) -> Any:
            saved = write(exported, path, *facts)
            self._note(exported=os.path.abspath(path))
            return saved

        vars(recording)["write_trace"] = watched

    def _watch_summaries(self, profile: Any) -> None:
        key_averages = profile.key_averages

        def watched(profiler: Any, *arguments: Any, **options: Any) -> Any:
            averages = key_averages(profiler, *arguments, **options)
            self.note_summary(event.key for event in averages)
            return averages

        profile.key_averages = watched

    def _watch_exports(self) -> None:
        profile: Any = torch.profiler.profile
        export = profile.export_chrome_trace

        def watched(profiler: Any, path: str, *arguments: Any, **options: Any) -> None:
            export(profiler, path, *arguments, **options)
            self._note(exported=os.path.abspath(path))
            # Old releases name a trace by the millisecond, so two quick ones would share a file.
            time.sleep(0.002)

        profile.export_chrome_trace = watched

    def _watch_memory_timelines(self) -> None:
        """PyTorch has one message for a profile that never began and one that has not ended."""
        profile: Any = torch.profiler.profile
        export = profile.export_memory_timeline

        def watched(profiler: Any, *arguments: Any, **options: Any) -> None:
            try:
                export(profiler, *arguments, **options)
            except AssertionError as error:
                if profiler.profiler is None:
                    raise
                raise AssertionError("the profiler didn't finish running") from error

        profile.export_memory_timeline = watched
