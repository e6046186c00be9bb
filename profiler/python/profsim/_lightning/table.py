"""The table of operators, with `PyTorchProfiler`'s options."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from profsim._lightning.base import MisconfigurationError
from profsim._safe.recording import Recording
from torch.autograd.profiler_util import EventList
from torch.profiler import ProfilerActivity

SORT_KEYS = {
    "count",
    *(f"{device}_{measure}" for device in ("cpu", "cuda", "device") for measure in ("time", "memory_usage")),
    *(f"{part}{device}_time_total" for device in ("cpu", "cuda", "device") for part in ("", "self_")),
    *(f"self_{device}_memory_usage" for device in ("cpu", "cuda", "device")),
}


def events_of(recordings: Sequence[Recording]) -> Any:
    """Each event once, though with `acc_events` a recording holds those of earlier ones too."""
    events = copy.copy(recordings[0].events())
    events[:] = {id(event): event for recording in recordings for event in recording.events()}.values()
    return events


@dataclass(frozen=True)
class Table:
    group_by_input_shapes: bool
    row_limit: int
    sort_by_key: str | None
    options: dict[str, Any]

    def __post_init__(self) -> None:
        if self.sort_by_key and self.sort_by_key not in SORT_KEYS:
            raise MisconfigurationError(
                f"sort_by_key is {self.sort_by_key!r}: choose from {', '.join(sorted(SORT_KEYS))}"
            )
        known = set(inspect.signature(EventList.table).parameters) - {"self", "sort_by", "row_limit"}
        for key in self.options:
            if key not in known:
                # It begins as PyTorchProfiler's does, for whoever matches or searches for that.
                is_own = key in ("sort_by", "row_limit")
                raise KeyError(
                    f"Found invalid table_kwargs key: {key}. "
                    + ("This is already a positional argument of the Profiler. " if is_own else "")
                    + f"The table takes no {key!r}: choose from {', '.join(sorted(known))}"
                )

    def of(self, recordings: Sequence[Recording]) -> str:
        recording = recordings[0]
        on_gpu = ProfilerActivity.CUDA in recording.activities and torch.cuda.is_available()
        sort_by = self.sort_by_key or ("cuda_time_total" if on_gpu else "cpu_time_total")
        by_shape = self.group_by_input_shapes and recording.record_shapes
        averages = events_of(recordings).key_averages(group_by_input_shapes=by_shape)
        return str(averages.table(sort_by=sort_by, row_limit=self.row_limit, **self.options))
