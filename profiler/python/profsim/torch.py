"""`torch.profiler`, with a `profile` that keeps the safe policy's promises. Changing the import is enough."""

from __future__ import annotations

import contextlib
import functools
import numbers
import os
import sys
from collections.abc import Callable
from typing import Any

import torch
from profsim._native import Phase
from profsim._safe.arguments import check_file_arguments, recorder_options, require, usable_handler
from profsim._safe.output import Output
from profsim._safe.recorder import Recorder
from profsim._safe.recording import Recording
from profsim._safe.report import AnyPath, cause_of
from profsim._safe.schedules import GivenSchedule
from profsim._safe.stepper import LONGER_THAN_ANY_JOB, Stepper
from profsim._safe.trace_file import remove_trace
from torch.autograd.profiler_util import EventList
from torch.profiler import *  # noqa: F403
from torch.profiler import ProfilerAction

__all__ = list(torch.profiler.__all__)

_OWNER = "profsim.torch.profile"
_DEFAULT_FOLDER = "profsim_traces"


def _phase_named(name: str) -> Phase:
    if name not in Phase.__members__:
        raise ValueError(f"there is no phase {name!r}: choose from {', '.join(Phase.__members__)}")
    return Phase[name]


def _rank() -> int:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank()
    return int(os.environ["RANK"]) if os.environ.get("RANK", "").isdecimal() else 0


class profile(torch.profiler.profile):  # type: ignore[no-redef]
    """Takes the arguments of `torch.profiler.profile`. A call out of place does nothing, and warns.

    Args:
        dirpath: Without `on_trace_ready`, each window is written to a new file in this folder.
        filename: What those files' names begin with.
        use_gzip: Write them as `.json.gz`.
    """

    _stepper: Stepper

    def __init__(
        self,
        *,
        schedule: Callable[[int], ProfilerAction] | None = None,
        on_trace_ready: Callable[..., Any] | None = None,
        acc_events: bool = False,
        dirpath: AnyPath | None = None,
        filename: str | None = None,
        use_gzip: bool = False,
        **options: Any,
    ) -> None:
        check_file_arguments(_OWNER, dirpath, filename, use_gzip)
        given = GivenSchedule.of_argument(schedule)
        self._options = recorder_options(_OWNER, options)
        super().__init__(**self._options)
        self.on_trace_ready = usable_handler(_OWNER, on_trace_ready)
        self.acc_events = acc_events
        if schedule is not None:
            self._schedule_function = schedule
        folder = _DEFAULT_FOLDER if dirpath is None else os.fspath(dirpath)
        self._output = Output(folder, filename, use_gzip=use_gzip, accumulates=acc_events)
        self._arguments = dict(
            self._options, schedule=schedule, on_trace_ready=on_trace_ready, acc_events=acc_events
        )
        self._arguments.update(dirpath=dirpath, filename=filename, use_gzip=use_gzip)
        self._own_file: str | None = None
        self._recorder = Recorder(self._make_recording, self._hand_over, told_of_batches=False)
        self._stepper = Stepper(_OWNER, given, self._recorder)
        self._skip_idle_step = self._stepper.idle_shortcut()
        self._first_steps: dict[Phase, int] = {}
        self._has_stopped = False

    def start(self) -> None:
        policy = self._stepper.policy
        if policy.running:
            return self._stepper.warn_once("start() does nothing, since the profiler is already started")
        self._first_steps.setdefault(policy.phase, self.step_num)
        self._handled_at_start = sys.exc_info()[1]
        self._stepper.start()
        self._recorder.open_step()

    def step(self) -> None:
        if self._skip_idle_step():
            return
        if not self._stepper.policy.running:
            return self._stepper.warn_once(
                "step() does nothing, and is not counted, outside start() and stop()"
            )
        self._recorder.close_step()
        self._stepper.step()
        self._recorder.open_step()

    def stop(self) -> None:
        if not self._stepper.policy.running:
            return self._stepper.warn_once("stop() does nothing, since the profiler is not started")
        raised = sys.exc_info()[1]  # as in a with block's exit, or a finally block
        failed = raised is not self._handled_at_start and isinstance(raised, (Exception, KeyboardInterrupt))
        # With stacks and no schedule, a block of plain Python is what the user asked to see.
        is_first_block = self._recorder.window_count == 0 and not self._recorder.has_stepped
        is_one_block = is_first_block and self._stepper.schedule == GivenSchedule()
        self._recorder.is_blind |= is_one_block and self.with_stack
        self._stepper.stop(failed)
        if self._recorder.window_count == 0 and not (self._has_stopped or failed):
            self._explain_silence()
        self._has_stopped = True

    def __exit__(self, exc_type: Any, exc_val: Any, exc_tb: Any) -> None:
        if self._stepper.policy.running:
            self.stop()
        if self.execution_trace_observer:
            self.execution_trace_observer.cleanup()

    def set_phase(self, phase: str) -> None:
        """Later steps belong to train, val, test or predict, each with its own count, or to sanity: none."""
        chosen = _phase_named(phase)
        self._first_steps.setdefault(chosen, self._stepper.policy.step_of(chosen))
        self._stepper.set_phase(chosen)
        self._recorder.open_step()

    def set_step(self, step: int, phase: str | None = None) -> None:
        """Go on from this count, such as a checkpoint's, in the current phase or the one named."""
        require("set_step", numbers.Integral, "a whole number", step=step)
        if not 0 <= step < LONGER_THAN_ANY_JOB:
            raise ValueError(f"set_step's step must be from 0 to 10^17, and is {step}")
        chosen = self._stepper.policy.phase if phase is None else _phase_named(phase)
        if chosen in self._first_steps:
            self._first_steps[chosen] = int(step)
        self._stepper.set_step(chosen, int(step))
        self._recorder.open_step()

    # PyTorch's constructor assigns each of these, before there is a stepper.

    @property
    def step_num(self) -> int:
        return self._stepper.policy.step_of(self._stepper.policy.phase) if hasattr(self, "_stepper") else 0

    @step_num.setter
    def step_num(self, step: int) -> None:
        if hasattr(self, "_stepper"):
            self.set_step(step)

    @property
    def schedule(self) -> Callable[[int], ProfilerAction]:
        return self._schedule_function

    @schedule.setter
    def schedule(self, function: Callable[[int], ProfilerAction]) -> None:
        self._schedule_function = function
        if hasattr(self, "_stepper"):
            self._stepper.set_schedule(GivenSchedule.of_argument(function))
            self._skip_idle_step = self._stepper.idle_shortcut()

    @property
    def current_action(self) -> Any:
        return ProfilerAction[self._stepper.policy.action if hasattr(self, "_stepper") else "NONE"]

    @current_action.setter
    def current_action(self, _: ProfilerAction) -> None:
        if hasattr(self, "_stepper"):
            self._stepper.warn_once("setting current_action does nothing; set step_num, or call set_step()")

    @property
    def profiler(self) -> Any:
        recording = self._output.last or self._recorder.recording
        return recording.profiler if recording else None

    @profiler.setter
    def profiler(self, _: object) -> None:
        pass

    # What reads results reads the last window that was delivered, whatever has begun since.

    def key_averages(self, *arguments: Any, **options: Any) -> Any:
        last = self._last_window("key_averages() is empty")
        return last.key_averages(*arguments, **options) if last else EventList()

    def events(self) -> Any:
        last = self._last_window("events() is empty")
        return last.events() if last else EventList()

    def export_chrome_trace(self, path: Any, *arguments: Any, **options: Any) -> None:
        """If the window is in a file that this profiler named, that file is moved."""
        if not self._export("export_chrome_trace", path, *arguments, **options) or self._own_file is None:
            return
        with contextlib.suppress(OSError):
            own_file, self._own_file = self._own_file, None
            remove_trace(own_file)
            if self._output.folder == _DEFAULT_FOLDER:
                os.rmdir(_DEFAULT_FOLDER)

    def export_stacks(self, path: Any, *arguments: Any, **options: Any) -> None:
        self._export("export_stacks", path, *arguments, **options)

    def export_memory_timeline(self, path: Any, *arguments: Any, **options: Any) -> None:
        self._export("export_memory_timeline", path, *arguments, **options)

    def toggle_collection_dynamic(self, enable: bool, activities: Any) -> None:
        if self._recorder.recording is not None and self.current_action != ProfilerAction.NONE:
            self._recorder.is_blind = True
            self._recorder.recording.toggle_collection_dynamic(enable, activities)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets a new profiler with the same arguments."""
        return functools.partial(type(self), **self._arguments), ()

    def __deepcopy__(self, _: object) -> profile:
        """A copy of a model that holds its profiler shares it."""
        return self

    def _make_recording(self) -> Recording:
        # The first may come from the environment, and the second may be set after the profile is made.
        later = {
            name: getattr(self, name, None)
            for name in ("execution_trace_observer", "custom_trace_id_callback")
        }
        recording = Recording(**{**self._options, **{name: value for name, value in later.items() if value}})
        recording.preset_metadata = getattr(self, "preset_metadata", {})
        return recording

    def _hand_over(self, recording: Recording) -> None:
        handler = self.on_trace_ready
        self._own_file = None
        self._output.handler = (lambda _: handler(self)) if handler else None
        self._output.rank = _rank()
        self._output.take(recording, earlier=self._output.last)
        self._own_file = None if handler else recording.file

    def _last_window(self, consequence: str) -> Recording | None:
        if self._output.last is None:
            advice = (
                "; read results after stop(), or in on_trace_ready" if self._stepper.policy.running else ""
            )
            self._stepper.warn_once(f"{consequence}, since no window has been recorded{advice}")
        return self._output.last

    def _export(self, method: str, path: Any, *arguments: Any, **options: Any) -> bool:
        last = self._last_window(f"{method}() writes nothing")
        if last is None:
            return False
        try:
            getattr(last, method)(os.fsdecode(path), *arguments, **options)
        except Exception as error:
            self._stepper.warn(f"{method}() could not write {last.window} to {path}: {cause_of(error)}")
            return False
        return True

    def _explain_silence(self) -> None:
        policy = self._stepper.policy
        ran = {phase: range(first, policy.step_of(phase)) for phase, first in self._first_steps.items()}
        reasons = [self._stepper.why_unrecorded(phase, ran[phase]) for phase in ran if phase != Phase.sanity]
        step_count = sum(map(len, ran.values()))
        if self._stepper.schedule != GivenSchedule() and step_count <= 1:
            calls = "never called" if step_count == 0 else "called only once"
            reasons = [
                f"step() was {calls}; keep one profiler around the whole loop, and step it after each batch"
            ]
        self._stepper.warn("nothing was recorded: " + "; ".join(reasons))
