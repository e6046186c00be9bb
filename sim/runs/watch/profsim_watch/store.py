"""Keep a capture on disk, so that it outlives a process that is killed.

A call costs one store into a mapped file, the tail. Now and then the tail is folded into the capture, which
is then pickled. If the process dies, `recover` joins the two.
"""

from __future__ import annotations

import contextlib
import itertools
import mmap
import os
import pickle
import sys
import time
from typing import Generic, TypeVar

from .capture.base import UNFINISHED, Capture, Ending
from .capture.fold import TOKEN_BYTES
from .capture.yaml_text import to_yaml

TAIL_LENGTH = 16384
EMPTY_TAIL = bytes(TAIL_LENGTH * TOKEN_BYTES)
# Past its first writings, the readable file gets this share of the job's time at most.
FREE_WRITE_COUNT = 30
WRITING_SHARE = 0.005

Kind = TypeVar("Kind", bound=Capture)


def replace_file(path: str, content: bytes, scratch: str) -> None:
    with open(scratch, "wb") as file:
        file.write(content)
    os.replace(scratch, path)


def capture_path(run_folder: str, name: str) -> str:
    return os.path.join(os.path.dirname(run_folder), f"{name}.yaml")


class Journal(Generic[Kind]):
    """With no run folder, or until `save` is first called, it is in memory alone."""

    def __init__(self, capture: Kind, run_folder: str | None) -> None:
        self.capture = capture
        self._run_folder = run_folder
        self._stem = ""
        self._name = ""
        self._rank: int | None = None
        # Slot 0 says which pickle the tokens follow, and they end at the first 0.
        self._generation = 1
        self._tail = memoryview(bytearray(EMPTY_TAIL)).cast("H")
        self._length = 1
        self._write_count = 0
        self._next_write_time = 0.0

    def add(self, token: int) -> None:
        length = self._length
        self._tail[length] = token
        self._length = length + 1
        if length + 1 == TAIL_LENGTH:
            self.refresh()

    def refresh(self) -> None:
        """Save, if it has been saved before."""
        self.save(self._rank)

    def save(self, rank: int | None, ending: Ending = UNFINISHED, is_urgent: bool = False) -> None:
        length, self._length = self._length, 1
        self.capture.take_tokens(self._tail[1:length].tobytes())
        if self._run_folder is None or rank is None:
            return
        if not self._stem:
            self._open(self._run_folder)
        is_renamed = self._claim_name(self._run_folder, rank)
        self._generation = self._generation % 60000 + 1
        state = pickle.dumps((self._generation, self._name, self.capture))
        replace_file(f"{self._stem}.state", state, f"{self._stem}.new")
        self._tail[1:length] = memoryview(EMPTY_TAIL).cast("H")[1:length]
        self._tail[0] = self._generation
        if is_urgent or is_renamed or ending.is_orderly or time.monotonic() >= self._next_write_time:
            self._write(capture_path(self._run_folder, self._name), ending)
        if ending.is_orderly:
            os.remove(f"{self._stem}.state")

    def _write(self, path: str, ending: Ending) -> None:
        began = time.monotonic()
        replace_file(path, to_yaml(self.capture.scenario(ending)), f"{self._stem}.new")
        self._write_count += 1
        if self._write_count > FREE_WRITE_COUNT:
            self._next_write_time = began + (time.monotonic() - began) / WRITING_SHARE

    def _open(self, run_folder: str) -> None:
        self._stem = os.path.join(run_folder, "journals", os.urandom(8).hex())
        with open(f"{self._stem}.python", "wb") as interpreter:
            interpreter.write(os.fsencode(sys.executable or ""))
        with open(f"{self._stem}.tail", "w+b") as file:
            file.write(EMPTY_TAIL)  # a hole could fill the disk later, which a mapping reports with SIGBUS
            file.flush()
            self._tail = memoryview(mmap.mmap(file.fileno(), 0)).cast("H")

    def _claim_name(self, run_folder: str, rank: int) -> bool:
        """Take the first of rank0, rank0-2, ... that is free. A process may learn its rank late."""
        self._rank = rank
        for number in itertools.count(1):
            name = f"rank{rank}" + f"-{number}" * (number > 1)
            if name == self._name:
                return False
            with contextlib.suppress(FileExistsError):
                os.close(os.open(os.path.join(run_folder, "claims", name), os.O_CREAT | os.O_EXCL))
                break
        old_name, self._name = self._name, name
        if old_name:
            os.remove(capture_path(run_folder, old_name))
            os.remove(os.path.join(run_folder, "claims", old_name))
        return True


def recover(stem: str) -> None:
    """Write the capture of a process that has died, with all that it had noted."""
    with open(f"{stem}.state", "rb") as state, open(f"{stem}.tail", "rb") as file:
        generation, name, capture = pickle.load(state)
        tail = memoryview(file.read()).cast("H")
    if tail[0] == generation:
        capture.take_tokens(tail[1 : 1 + [*tail[1:], 0].index(0)].tobytes())
    path = capture_path(os.path.dirname(os.path.dirname(stem)), name)
    replace_file(path, to_yaml(capture.scenario(UNFINISHED)), f"{stem}.recovered")
