"""Find the steps in which work ran, for a loop that does not say where its batches are.

A step that is wrongly kept costs a few bytes, and one that is wrongly dropped is lost. So this lists what is
known to be no work, and takes everything else for work.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from profsim._safe.labels import LABEL, Span, is_on_host, own_labels, span_of
from profsim._safe.recording import Recording
from torch.profiler import ProfilerActivity

# What with_stack records. Older releases mark it by nothing but its name.
PYTHON_FUNCTION = re.compile(r".*\(-?\d+\): ")
PYTHON_CALL = re.compile(rf"<built-in |nn\.Module: |{PYTHON_FUNCTION.pattern}")
PROFILERS_FUNCTION = re.compile(r"(.*/)?profsim(_watch)?/")
# PyTorch's profiler and NCCL's watchdog call the runtime too, but queue nothing.
RUNTIME_CALL = re.compile(r"(cuda|cu|hip|__hip)[A-Z]")
QUEUES_WORK = re.compile(r"Launch|Memcpy|Memset|MemPrefetch")
# Kineto's names for CUPTI's own overhead, and for a wait as the device sees it.
NO_WORK = {
    *("Activity Buffer Request", "Buffer Flush", "Command Buffer Full", "Driver Compiler", "Force Int"),
    *("Instrumentation", "Lazy Function Loading", "Resource", "Runtime Triggered Module Loading"),
    *("Unknown", "Unrecognized", "Context Sync", "Event Sync", "Stream Sync", "Stream Wait Event"),
}
MEMORY = "[memory]"
# A loop's last step() is often followed by a loader that finds its end, or by printing or saving.
CHORE = re.compile(r"enumerate\(DataLoader\).*|(aten::)?(item|_local_scalar_dense|is_nonzero)")
BOOKKEEPING = re.compile(r"(aten::)?(detach_?|to|empty|set_|lift_fresh|resolve_(conj|neg))")


def sees_operators(recording: Recording) -> bool:
    return (
        ProfilerActivity.CPU in recording.activities
        and not getattr(recording, "activity_filters", None)
        and not recording.is_trace_only
        and not recording.uses_cupti_monitor  # which keeps the runtime's calls to itself
        and hasattr(recording.results, "events")
    )


def _is_work(event: Any) -> bool:
    name: str = event.name()
    if name.startswith(LABEL):
        return False
    if hasattr(event, "is_user_annotation") and event.is_user_annotation():
        return True
    if RUNTIME_CALL.match(name) and is_on_host(event):
        return QUEUES_WORK.search(name) is not None
    return name not in NO_WORK and name != MEMORY and not PYTHON_CALL.match(name)


def _begins_in(event: Any, spans: Sequence[Span]) -> bool:
    start = span_of(event).start
    return any(span.start <= start <= span.end for span in spans)


def _without_chores(work: list[Any], since: int) -> list[Any]:
    late = [event for event in work if span_of(event).start >= since]
    chores = [span_of(event) for event in late if CHORE.fullmatch(event.name())]
    kept = [event for event in late if not (BOOKKEEPING.fullmatch(event.name()) or _begins_in(event, chores))]
    return kept or [event for event in work if span_of(event).start < since]


def _ran_own_python(events: Sequence[Any], until: int) -> bool:
    """Whether the job called a function, and not only its profiler. Older releases do not show."""
    calls = [event for event in events if PYTHON_FUNCTION.match(event.name())]
    profilers = [span_of(call) for call in calls if PROFILERS_FUNCTION.match(call.name())]
    if not profilers:
        return True
    opening = min(profilers).start  # the calls before this were on the stack as the window opened
    return any(opening < span_of(call).start < until and not _begins_in(call, profilers) for call in calls)


def last_busy_step(
    recording: Recording, steps: range, last_is_finished: bool, last_is_first: bool
) -> int | None:
    """`last_is_finished`: step() ended the last step. `last_is_first`: no step() began it."""
    events = recording.results.events()
    if last_is_finished and any(map(_is_work, events)):
        return steps[-1]
    # The device runs behind the host, so only the host's times say which step it was.
    work = [event for event in events if is_on_host(event) and _is_work(event)]
    if not work and any(map(_is_work, events)):
        return steps[-1]

    # With stacks PyTorch may move a label's start past the step's work, but leaves its end alone.
    label_ends = {label.name(): span_of(label).end for label in own_labels(events)}
    if any(f"{LABEL}{step}" not in label_ends for step in steps):
        return steps[-1] if work else None
    ends = [label_ends[f"{LABEL}{step}"] for step in steps]
    finished_count = len(steps) if last_is_finished else len(steps) - 1
    finished_end = ends[finished_count - 1] if finished_count else 0
    if last_is_first:
        work += [event for event in events if event.name() == MEMORY]
    elif not last_is_finished:
        work = _without_chores(work, since=finished_end)

    busy_count = 0
    if work:
        latest = max(span_of(event).start for event in work)
        busy_count = 1 + sum(end < latest for end in ends[:-1])
    if busy_count < finished_count and recording.with_stack and _ran_own_python(events, finished_end):
        busy_count = finished_count
    return steps[busy_count - 1] if busy_count else None
