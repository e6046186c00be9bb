from __future__ import annotations

import atexit
import logging
import numbers
import os
import warnings
import weakref
from pathlib import Path
from typing import Any, Optional, Union

import torch
from torch.profiler import ProfilerAction

from profsim._check import ProfsimWarning
from profsim._native import Phase, Schedule
from profsim.lightning._base import Profiler
from profsim.lightning._session import Session
from profsim.lightning._trace_file import TraceFolder

_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


@atexit.register
def _abort_sessions() -> None:
    """Leaving the interpreter while PyTorch records can crash it."""
    for session in list(_sessions):
        session.abort()


def _warn(message: str) -> None:
    message = f"ScheduledProfiler: {message}"
    try:
        warnings.warn(message, ProfsimWarning, stacklevel=2)
    except ProfsimWarning:  # under -W error, a profiler's complaint still must not end the job
        logging.getLogger("profsim").warning(message)


def _require(kind: type | tuple[type, ...], wanted: str, **arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is numbers.Integral):
            raise TypeError(f"ScheduledProfiler's {name} must be {wanted}, and is {value!r}")


class ScheduledProfiler(Profiler):
    # Lightning's destructor runs even if the arguments were refused.
    _session: Session | None = None

    def __init__(
        self,
        dirpath: Optional[Union[str, Path]] = None,  # noqa: UP007, UP045 (LightningCLI reads these on Python 3.9)
        filename: Optional[str] = None,  # noqa: UP045
        wait: int = 1,
        warmup: int = 1,
        active: int = 3,
        repeat: int = 1,
        skip_first: int = 0,
        skip_first_wait: Union[int, bool] = 0,  # noqa: UP007
        record_shapes: bool = False,
        profile_memory: bool = False,
        with_stack: bool = False,
        with_flops: bool = False,
        use_gzip: bool = False,
    ) -> None:
        """Record whole batches with PyTorch's profiler, on a schedule that each phase keeps for itself.

        Args:
            dirpath: The folder for traces. The default is the trainer's log folder.
            filename: What the names of traces begin with. If given, the report goes to a file too.
            wait: Batches to leave alone at the start of each cycle.
            warmup: Batches to trace and throw away, after those.
            active: Batches to record, after those.
            repeat: Cycles in each phase. 0 repeats without end.
            skip_first: Batches to leave alone before the first cycle.
            skip_first_wait: If not 0, the first cycle has no wait.
            record_shapes: Record the shapes of operators' inputs.
            profile_memory: Record allocations.
            with_stack: Record Python stacks.
            with_flops: Estimate the FLOPs of matrix products and convolutions.
            use_gzip: Write `.json.gz` files.
        """
        counts = dict(wait=wait, warmup=warmup, active=active, repeat=repeat, skip_first=skip_first)
        options = dict(
            record_shapes=record_shapes,
            profile_memory=profile_memory,
            with_stack=with_stack,
            with_flops=with_flops,
        )
        _require((str, os.PathLike, type(None)), "a path", dirpath=dirpath)
        _require((str, type(None)), "a string", filename=filename)
        _require(numbers.Integral, "a whole number", **counts)
        _require((numbers.Integral, bool), "a whole number", skip_first_wait=skip_first_wait)
        _require(bool, "True or False", use_gzip=use_gzip, **options)
        super().__init__(dirpath=dirpath, filename=filename)
        self._numbers = {name: int(count) for name, count in counts.items()}
        self._numbers["skip_first_wait"] = int(bool(skip_first_wait))
        self._options = options
        self._use_gzip = use_gzip
        self._steps: dict[str, int] = {}
        self._lightning_module: Any = None  # the trainer sets it
        try:
            Schedule(**self._numbers)
        except ValueError as error:
            raise ValueError(f"invalid schedule: {error}") from None
        except TypeError:
            raise ValueError(f"invalid schedule: a number is beyond 10^18 in {counts}") from None

    @property
    def current_action(self) -> ProfilerAction:
        """What the schedule does with the batch that is running."""
        return ProfilerAction[self._session.policy.action if self._session else "NONE"]

    def key_averages(self, **options: Any) -> Any:
        """`torch.profiler.profile.key_averages` for the last window, or None if there has been none."""
        profile = self._session.recorder.last_delivered if self._session else None
        return profile.key_averages(**options) if profile else None

    def setup(self, stage: str, local_rank: int | None = None, log_dir: str | None = None) -> None:
        super().setup(stage, local_rank, log_dir)
        if self._lightning_module is None:
            return
        if self._session is None:
            self._session = Session(Schedule(**self._numbers), self._options, self._steps)
            _sessions.add(self._session)
        self._session.begin_call(is_fit=stage == "fit")
        if self.dirpath is not None:
            rank = self._lightning_module.trainer.global_rank
            self._session.recorder.folder = TraceFolder(
                str(self.dirpath), self.filename, rank, self._use_gzip
            )

    # Manual optimization calls these two from inside a compiled step.
    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def start(self, action_name: str) -> None:
        if self._session is not None and self._trainer is not None:
            self._session.action_started(action_name, self._trainer)

    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def stop(self, action_name: str) -> None:
        if self._session is not None:
            self._session.action_stopped(action_name)
            self._report_losses()

    def summary(self) -> str:
        written = self._session.recorder.written if self._session else []
        return self._stats_to_str({"traces": os.linesep.join(written)}) + os.linesep if written else ""

    def describe(self) -> None:
        """Lightning calls this at the end of each Trainer call that did not raise."""
        if self._session is not None:
            self._session.end_call()
            self._report_losses()
            self._explain_silence(self._session)
        try:
            super().describe()
        except Exception as error:  # each remote file system has errors of its own
            _warn(f"cannot write the report: {error}")

    def teardown(self, stage: str | None) -> None:
        if self._session is not None:
            self._session.end_call()
            self._report_losses()
        super().teardown(stage)

    def __del__(self) -> None:
        if self._session is not None:
            self._session.abort()

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the arguments and the counts of steps, and no part in the recording."""
        steps = self._session.steps() if self._session else self._steps
        live = dict.fromkeys(("_session", "_lightning_module", "_output_file", "_write_stream"))
        return {**self.__dict__, **live, "_steps": steps}

    @property
    def _trainer(self) -> Any:
        try:
            return self._lightning_module._trainer
        except ReferenceError:  # the trainer hands over a weak reference
            return None

    def _report_losses(self) -> None:
        while self._session is not None and self._session.recorder.losses:
            _warn(self._session.recorder.losses.pop(0))

    def _explain_silence(self, session: Session) -> None:
        schedule = Schedule(**self._numbers)
        reasons = []
        for phase, batch_count in session.phases_run.items():
            if phase == Phase.sanity:
                continue
            end = session.policy.step_of(phase)
            first = schedule.next_recorded_step(max(0, end - batch_count))
            if first is not None and first < end:
                return  # its window was written, or reported as lost
            reasons.append(
                f"{phase.name} had used up repeat={self._numbers['repeat']} before step {end - batch_count}"
                if first is None
                else f"{phase.name} ended before step {end}, and the schedule next records step {first} "
                "(lower skip_first, wait or warmup)"
            )
        stage = getattr(self._stage, "value", self._stage)
        _warn(f"nothing was recorded in {stage}: " + ("; ".join(reasons) or "no batch ran"))
