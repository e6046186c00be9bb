"""Turn what PyTorch exports for a window into its trace file."""

from __future__ import annotations

import contextlib
import gzip
import json
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from typing import IO, Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

STEP_LABEL = re.compile(rb'"ProfilerStep#(\d+)"')
TRACE_NAME = re.compile(rb'"traceName":\s*"(?:[^"\\]|\\.)*"')
NO_STEP = b'"after the last step"'


@dataclass(frozen=True)
class WindowFacts:
    phase: str
    cycle: int
    steps: range
    partial: bool

    def __str__(self) -> str:
        first, last = self.steps[0], self.steps[-1]
        steps = f"step {last}" if first == last else f"steps {first}-{last}"
        return f"{self.phase} {steps}" + (" (partial)" if self.partial else "")

    def as_json(self) -> str:
        facts = {"format": 1, "phase": self.phase, "cycle": self.cycle, "partial": self.partial}
        return json.dumps({**facts, "steps": list(self.steps)})


class _Corrected:
    """Reads a trace with its final name in it, and without the label of a last step in which nothing ran."""

    def __init__(self, source: IO[bytes], name: str, steps: range) -> None:
        self._source = source
        self._name = b'"traceName": ' + json.dumps(name).encode()
        self._steps = steps

    def read(self, size: int = -1) -> bytes:
        lines = self._source.read(size) + self._source.readline()
        lines = STEP_LABEL.sub(lambda label: label[0] if int(label[1]) in self._steps else NO_STEP, lines)
        return TRACE_NAME.sub(lambda _: self._name, lines)


def _copy(source: IO[bytes], target: IO[bytes], name: str, window: WindowFacts) -> None:
    """Whether a window is partial is known only once it has stopped, when torch takes no more metadata."""
    corrected = _Corrected(source, name, window.steps)
    head = corrected.read(1024).lstrip()
    if not head.startswith((b"{", b"[")):
        raise OSError("PyTorch exported no trace")
    opening = f'{{\n  "profsim": {window.as_json()},'.encode()
    # A build without Kineto exports a bare list of events.
    is_list = head.startswith(b"[")
    if is_list:
        target.write(opening + b'\n  "traceEvents": ' + head)
    else:
        target.write(head if head.startswith(opening) else opening + head[1:])
    shutil.copyfileobj(corrected, target)
    target.write(b"}\n" if is_list else b"")


def _open(path: str) -> Any:
    files, inner = fsspec.core.url_to_fs(path)
    return files.open(inner, "rb", compression="gzip" if path.endswith(".gz") else None)


def scratch_for(path: str) -> tempfile.TemporaryDirectory[str]:
    """Makes the file's folder. The scratch is there too, as a trace can be larger than the system's."""
    files, inner = fsspec.core.url_to_fs(path)
    folder = os.path.dirname(inner)
    files.makedirs(folder, exist_ok=True)
    beside = folder if isinstance(files, LocalFileSystem) else None
    return tempfile.TemporaryDirectory(prefix=".profsim-", dir=beside)


def write_trace(exported: str, path: str, window: WindowFacts) -> None:
    """Either may be a URL, or end in .gz, and they may be the same. The file appears whole or not at all."""
    files, inner = fsspec.core.url_to_fs(path)
    with scratch_for(path) as scratch:
        finished = os.path.join(scratch, "finished")
        target: Any = gzip.open(finished, "wb", 6) if path.endswith(".gz") else open(finished, "wb")  # noqa: SIM115
        with target, _open(exported) as source:
            _copy(source, target, path, window)
        if isinstance(files, LocalFileSystem):
            os.replace(finished, inner)
            return
        try:
            files.put_file(finished, inner)  # unlike `put` and `mv`, it takes no name for a pattern
        except BaseException:
            with contextlib.suppress(Exception):
                files.rm_file(inner)
            raise


def remove_trace(path: str) -> None:
    files, inner = fsspec.core.url_to_fs(path)
    files.rm_file(inner)
