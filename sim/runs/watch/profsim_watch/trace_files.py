"""The traces that the job has written, by their paths."""

from __future__ import annotations

import os
from typing import Any

from .capture.base import Capture
from .capture.handlers import NEW_FILE, Read
from .capture.outcome import Recording

MOST_FILES_REMEMBERED = 2000


class TraceFiles:
    def __init__(self, script: Capture) -> None:
        self._script = script
        self._files: dict[str, tuple[Capture, Recording]] = {}

    def read_for(self, path: Any) -> Read:
        """An export that is about to be made. A file that the job has moved away is not overwritten."""
        whole = os.path.abspath(os.fsdecode(path))
        overwrites = whole in self._files and os.path.exists(whole)
        is_reused = whole in self._files and not overwrites
        is_url = "://" in os.fsdecode(path)  # which may hold a password
        return Read(NEW_FILE, "" if is_reused or is_url else self._script.shown(whole), overwrites)

    def note_file(self, path: Any, capture: Capture, recording: Recording, overwrites: bool) -> None:
        whole = os.path.abspath(os.fsdecode(path))
        owner, earlier = self._files.pop(whole, (None, None))
        self._files[whole] = capture, recording
        if len(self._files) > MOST_FILES_REMEMBERED:
            del self._files[next(iter(self._files))]
        capture.outcome.add_trace(recording, earlier if overwrites and owner is capture else None)
