"""What a job that is run for real needs: marked batches, and a handler that names its own files."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from typing import Any


class Batches:
    """Leaves a range such as batch/train:7 in the profile for each batch that runs."""

    def __init__(self, raise_at: str | None = None) -> None:
        self._raise_at = raise_at
        self._counts: Counter[str] = Counter()

    def run(self, phase: str = "train") -> None:
        import torch

        name = f"{phase}:{self._counts[phase]}"
        self._counts[phase] += 1
        with torch.profiler.record_function(f"batch/{name}"):
            torch.ones(1).add_(1)
        if name == self._raise_at:
            raise RuntimeError("injected failure")


def export_to(pattern: str) -> Callable[[Any], None]:
    """A handler that writes to this path, in which {step} stands for the profiler's `step_num`."""

    def handler(profiler: Any) -> None:
        path = os.path.abspath(pattern.format(step=profiler.step_num))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        profiler.export_chrome_trace(path)

    return handler
