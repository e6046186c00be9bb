"""Write one window as a Chrome trace."""

from __future__ import annotations

import json
import os
import re
import shutil
import socket
import tempfile
import time
from dataclasses import dataclass
from io import BufferedIOBase

import fsspec
import torch

from profsim._native import Window


def _copy_with_facts(source: BufferedIOBase, target: BufferedIOBase, window: Window) -> None:
    """Whether a window is partial is known only once it has stopped, when torch takes no more metadata."""
    facts = {
        "format": 1,
        "phase": window.phase.name,
        "cycle": window.cycle,
        "partial": window.partial,
        "steps": list(range(window.first_step, window.first_step + window.step_count)),
    }
    head = source.read(1024).lstrip()
    if not head.startswith((b"{", b"[")):
        raise OSError("PyTorch exported no trace")
    # A build without Kineto exports a bare list of events.
    is_list = head.startswith(b"[")
    target.write(f'{{\n  "profsim": {json.dumps(facts)},'.encode())
    target.write(b'\n  "traceEvents": ' + head if is_list else head[1:])
    shutil.copyfileobj(source, target)
    target.write(b"}\n" if is_list else b"")


@dataclass(frozen=True)
class TraceFolder:
    path: str
    worker: str | None
    rank: int
    use_gzip: bool

    def save(self, profile: torch.profiler.profile, window: Window) -> str:
        """Return the new file's path. It appears whole or not at all."""
        worker = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", self.worker or f"{socket.gethostname()}_{os.getpid()}")
        name = (
            f"{worker}.rank{self.rank}.{time.time_ns()}.{window.phase.name}-{window.first_step}.pt.trace.json"
        )
        path = os.path.join(self.path, name + (".gz" if self.use_gzip else ""))
        unfinished = path + ".part"
        files = fsspec.core.url_to_fs(self.path)[0]
        files.makedirs(self.path, exist_ok=True)
        # A trace can be larger than the system's temporary folder.
        beside = self.path if os.path.isdir(self.path) else None
        with tempfile.TemporaryDirectory(prefix=".profsim-", dir=beside) as scratch:
            exported = os.path.join(scratch, "export")
            profile.export_chrome_trace(exported)
            try:
                compression = "gzip" if self.use_gzip else None
                with (
                    open(exported, "rb") as source,
                    files.open(unfinished, "wb", compression=compression) as target,
                ):
                    _copy_with_facts(source, target, window)
                files.mv(unfinished, path)
            finally:
                if files.exists(unfinished):
                    files.rm_file(unfinished)
        return path
