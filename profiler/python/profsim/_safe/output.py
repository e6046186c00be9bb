"""Where a finished window goes: to a handler or a file of its own, and into the table of operators."""

from __future__ import annotations

import os
import re
import socket
import time
from dataclasses import dataclass, field

from profsim._safe.arguments import Handler
from profsim._safe.recording import Recording


@dataclass
class Output:
    folder: str | None = None
    worker: str | None = None
    rank: int = 0
    use_gzip: bool = False
    handler: Handler | None = None
    accumulates: bool = False
    writes_traces: bool = True
    stacks_metric: str | None = None
    """If set, stacks for a flame graph are written beside each trace."""
    latest: dict[str, Recording] = field(default_factory=dict)
    """The last window of each phase, with the newest at the end."""
    written: list[str] = field(default_factory=list)

    @property
    def last(self) -> Recording | None:
        return next(reversed(self.latest.values()), None)

    def take(self, recording: Recording, earlier: Recording | None) -> None:
        """With `accumulates`, the recording's table takes in that of the earlier one."""
        self.latest.pop(recording.window.phase, None)
        self.latest[recording.window.phase] = recording
        if self.accumulates and earlier is not None:
            recording.events().extend(earlier.events())
        if self.handler is not None:
            self.handler(recording)
            return
        if self.writes_traces:
            recording.save(self._path_for(recording, ".pt.trace.json" + (".gz" if self.use_gzip else "")))
            self.written.append(f"{recording.window}: {recording.file}")
        if self.stacks_metric is not None:
            path = self._path_for(recording, ".stack")
            os.makedirs(os.path.dirname(path), exist_ok=True)
            recording.export_stacks(path, self.stacks_metric)
            self.written.append(f"{recording.window}: {path}")

    def _path_for(self, recording: Recording, ending: str) -> str:
        if self.folder is None:
            raise RuntimeError("dirpath is not set, and the trainer has no log folder")
        worker = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", self.worker or f"{socket.gethostname()}_{os.getpid()}")
        window = f"{recording.window.phase}-{recording.window.steps[0]}"
        return os.path.join(self.folder, f"{worker}.rank{self.rank}.{time.time_ns()}.{window}{ending}")
