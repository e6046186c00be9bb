"""Turn what PyTorch exports for a window into the text of its trace."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from typing import IO

STEP_LABEL = re.compile(rb'"(ProfilerStep#\d+)"')
TRACE_NAME = re.compile(rb'"traceName":\s*"(?:[^"\\]|\\.)*"')
OPENING = re.compile(rb'\{\n  "profsim": (\{.*?\}),')
NO_STEP = b'"after the last step"'


@dataclass(frozen=True)
class WindowFacts:
    phase: str
    cycle: int
    steps: range
    partial: bool
    rank: int = 0

    def __str__(self) -> str:
        first, last = self.steps[0], self.steps[-1]
        steps = f"step {last}" if first == last else f"steps {first}-{last}"
        return f"{self.phase} {steps}" + (" (partial)" if self.partial else "")

    def as_json(self) -> str:
        facts = {"format": 1, "phase": self.phase, "cycle": self.cycle, "partial": self.partial}
        return json.dumps({**facts, **({"rank": self.rank} if self.rank else {}), "steps": list(self.steps)})

    @staticmethod
    def at_start_of(trace: bytes) -> WindowFacts | None:
        if (opening := OPENING.match(trace)) is None:
            return None
        facts = json.loads(opening[1])
        steps = range(facts["steps"][0], facts["steps"][-1] + 1)
        return WindowFacts(facts["phase"], facts["cycle"], steps, facts["partial"], facts.get("rank", 0))


class _Corrected:
    """Reads a trace with its final name in it, and without the label of a last step in which nothing ran."""

    def __init__(self, source: IO[bytes], name: str, idle_labels: Collection[str]) -> None:
        self._source = source
        self._name = b'"traceName": ' + json.dumps(name).encode()
        self._idle_labels = idle_labels

    def read(self, size: int = -1) -> bytes:
        lines = self._source.read(size) + self._source.readline()
        if self._idle_labels:
            lines = STEP_LABEL.sub(self._relabel, lines)
        return TRACE_NAME.sub(lambda _: self._name, lines)

    def _relabel(self, label: re.Match[bytes]) -> bytes:
        return NO_STEP if label[1].decode() in self._idle_labels else label[0]


def copy_trace(
    source: IO[bytes], target: IO[bytes], name: str, window: WindowFacts, idle_labels: Collection[str]
) -> None:
    """Whether a window is partial is known only once it has stopped, when torch takes no more metadata."""
    corrected = _Corrected(source, name, idle_labels)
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
