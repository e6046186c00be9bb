"""Find the steps in which work ran, for a loop that does not say where its batches are."""

from __future__ import annotations

import re
from typing import Any

from profsim._safe.recording import Recording
from torch.profiler import DeviceType, ProfilerActivity

LABEL = "ProfilerStep#"
# What with_stack records. Older releases mark it by nothing but its name.
PYTHON_CALL = re.compile(r"<built-in |nn\.Module: |.*\(-?\d+\): ")
LOADING = "enumerate(DataLoader)"
# A loop's last step() is often followed by a loader that finds its end, or by printing or saving.
BOOKKEEPING = re.compile(
    r"(aten::)?(item|_local_scalar_dense|is_nonzero|detach_?|to|empty|set_|lift_fresh|resolve_(conj|neg))"
)


def sees_operators(recording: Recording) -> bool:
    config = recording.experimental_config
    return (
        ProfilerActivity.CPU in recording.activities
        and not getattr(config, "trace_only", False)
        and hasattr(getattr(recording.profiler, "kineto_results", None), "events")
    )


def _span(event: Any) -> tuple[int, int]:
    if hasattr(event, "start_ns"):
        return event.start_ns(), event.start_ns() + event.duration_ns()
    return event.start_us(), event.start_us() + event.duration_us()


def _is_work(event: Any) -> bool:
    name: str = event.name()
    if event.device_type() != DeviceType.CPU or PYTHON_CALL.match(name):
        return False
    # A call of the runtime has no operator around it only when it is the profiler's own, or a launch.
    if name.startswith(("cuda", "cuLaunch", "hip")):
        return "Launch" in name
    return not name.startswith((LABEL, "[memory]", "Activity Buffer", "Runtime Triggered", "Lazy Function"))


def last_busy_step(
    recording: Recording, steps: range, last_is_finished: bool, last_is_first: bool
) -> int | None:
    """`last_is_finished`: step() ended the last step. `last_is_first`: no step() began it."""
    inner: Any = recording.profiler
    events = inner.kineto_results.events()
    if not any(map(_is_work, events)):
        return None
    if last_is_finished:
        return steps[-1]

    starts = {event.name(): _span(event)[0] for event in events if event.name().startswith(LABEL)}
    work = [(_span(event), event.name()) for event in events if _is_work(event)]
    if not last_is_first:
        last_start = starts.get(f"{LABEL}{steps[-1]}", 0)
        loads = [span for span, name in work if name.startswith(LOADING) and span[0] >= last_start]
        work = [
            (span, name)
            for span, name in work
            if span[0] < last_start
            or not (BOOKKEEPING.fullmatch(name) or any(start <= span[0] <= end for start, end in loads))
        ]
    latest = max((span[0] for span, _ in work), default=-1)
    return next((step for step in reversed(steps) if starts.get(f"{LABEL}{step}", 0) <= latest), None)
