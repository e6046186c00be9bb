from __future__ import annotations

import contextlib
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from profsim import _native
from profsim._check import Prediction, Trace, check
from profsim._safe.report import ProfsimWarning


class _Job(NamedTuple):
    path: Path
    prediction: Prediction
    traces: list[Trace]


class Capture:
    """What the profilers of a watched block really did. It can be read once the block has ended."""

    def __init__(self) -> None:
        self._jobs: list[_Job] = []

    @property
    def traces(self) -> list[Trace]:
        """The traces that were written and not replaced, oldest first."""
        return [trace for job in self._finished_jobs() for trace in job.traces]

    @property
    def batches(self) -> list[list[str]]:
        """The batches of each trace, such as `[["train:2-4"]]`, counted from the start of the block."""
        return [trace.batches for trace in self.traces]

    @property
    def findings(self) -> list[str]:
        """The codes of `check`'s findings, sorted."""
        return sorted({each.code for job in self._finished_jobs() for each in job.prediction.findings})

    @property
    def path(self) -> Path:
        """The capture as a scenario file. If the block ran several Lightning trainers, that of the first."""
        return self._finished_jobs()[0].path

    def __repr__(self) -> str:
        """`check`'s report, so that `assert ..., capture` explains a failure."""
        return "\n".join(str(job.prediction) for job in self._jobs) or "<Capture of a block that is running>"

    def _finished_jobs(self) -> list[_Job]:
        if not self._jobs:
            raise RuntimeError("a capture can be read only after its `with profsim_watch()` block")
        return self._jobs


def _checked(path: Path, expect: dict[str, Any]) -> _Job:
    prediction = check(path)
    problems = _native.test_file(os.fsencode(path))[0][1]
    if problems and prediction.cannot_tell is None:
        message = (
            f"profsim is wrong about this block, which is a bug: please report it, with {path}\n{problems}"
        )
        warnings.warn(message, ProfsimWarning, stacklevel=2)
    if not problems:
        return _Job(path, prediction, prediction.traces)  # it holds, and has what `expect` may leave out
    seen = expect.get("traces")
    if seen is None or any(len(each) < 2 for each in seen):
        pytest.fail(f"profsim cannot tell what this block's traces hold:\n{problems}", pytrace=False)
    return _Job(path, prediction, [Trace(each["batches"], each["steps"]) for each in seen])


@contextlib.contextmanager
def watch_block(folders: pytest.TempPathFactory) -> Iterator[Capture]:
    # Not at the top, where every run of pytest would pay for them.
    import torch
    from profsim_watch.capture.base import UNFINISHED
    from profsim_watch.capture.yaml_text import to_yaml
    from profsim_watch.session import Session, ending_by

    capture, folder = Capture(), folders.mktemp("profsim")
    session = Session(start_folder=str(folder))

    def write(ending: Any) -> None:
        capture._jobs.clear()
        for number, journal in enumerate(session.journals or [session.script.journal], start=1):
            journal.refresh()
            scenario, path = journal.capture.scenario(ending), folder / f"capture-{number}.yaml"
            path.write_bytes(to_yaml(scenario))
            capture._jobs.append(_checked(path, scenario["expect"]))

    def refuse_misuse() -> None:
        write(UNFINISHED)
        pytest.fail(f"stopped before a profiler's call that may crash Python:\n{capture!r}", pytrace=False)

    session.before_misuse = refuse_misuse
    session.begin()
    error: BaseException | None = None
    try:
        yield capture
    except BaseException as raised:
        error = raised
        raise
    finally:
        session.patches.guarded(session.finish)(ending_by(error))
        session.detach()
        if session.recording is not None and torch._C._autograd._profiler_enabled():
            torch.autograd._disable_profiler()  # or a later test, or Python's exit, would crash
        if session.fault is not None:
            raise RuntimeError("profsim could not watch this block") from session.fault
        if session.has_missed_a_profiler and error is None:
            pytest.fail("make the profiler inside the `with profsim_watch()` block", pytrace=False)
        write(ending_by(error))
