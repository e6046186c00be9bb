"""Turn what a run logged and left on disk into the fields of `profsim check --format json`."""

from __future__ import annotations

import gzip
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from command import Json

MARKER = re.compile(r"batch/(\w+):(\d+)")

WARNINGS = {
    "WARMUP followed by NONE": "warmup-then-none",
    "RECORD followed by NONE": "record-then-none",
    "RECORD followed by WARMUP": "record-then-warmup",
    "won't be using warmup": "no-warmup",
    "default schedule will be overridden": "default-schedule-overridden",
}
# Searched for, in order, in "Type: text".
ERRORS = {
    r"injected failure": "injected-failure",
    r"the program raises": "program-raises",
    r"Invalid profiler schedule arguments|^ValueError: invalid schedule": "invalid-schedule",
    r"unexpected keyword argument|no attribute 'compile'": "unsupported-argument",
    r"required for memory profiling": "unsupported-argument",
    r"Schedule should be a callable|'(dict|str)' object is not callable": "schedule-not-callable",
    r"didn't finish running|has no attribute 'save'": "profile-not-finished",
    r"Trace is already saved": "trace-already-saved",
    r"must be initialized (before|for)|^AssertionError: $": "no-profile",
    r"__enter__\(\) missing 1 required positional argument": "range-in-compiled-module",
    r"cannot pickle '(cProfile\.)?Profile' object": "live-profiler-copied",
    r"val_check_interval|increase the `limit_|^MisconfigurationException": "invalid-trainer",
}


def spans(batches: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Join (marker, label) pairs into the longest spans that share a label, such as ("train:2-4", label)."""
    parsed = [(*marker.split("/")[1].split(":"), label) for marker, label in batches]
    runs = itertools.groupby(enumerate(parsed), lambda at: (at[1][0], int(at[1][1]) - at[0], at[1][2]))
    for (phase, _, label), run in runs:
        indices = [batch[1] for _, batch in run]
        yield f"{phase}:{indices[0]}" + (f"-{indices[-1]}" if len(indices) > 1 else ""), label


def batch_spans(markers: Iterable[str]) -> list[str]:
    return [span for span, _ in spans((marker, None) for marker in markers)]


def read_trace(path: Path) -> tuple[float, Json]:
    """Return when the recording began, and what it holds."""
    content = path.read_bytes()
    try:
        trace = json.loads(
            (gzip.decompress(content) if path.suffix == ".gz" else content).decode(errors="replace")
        )
    except ValueError:
        return float("inf"), {"batches": [], "steps": [], "damaged": True}
    if isinstance(trace, list):  # from a build without Kineto
        trace = {"traceEvents": trace}
    events = sorted((event for event in trace["traceEvents"] if "ts" in event), key=lambda event: event["ts"])
    names = [
        event["name"]
        for event in events
        if event.get("ph") == "X" and event.get("cat") != "gpu_user_annotation"
    ]
    facts: Json = {
        "batches": batch_spans(name for name in names if MARKER.fullmatch(name)),
        "steps": [int(name.split("#")[1]) for name in names if name.startswith("ProfilerStep#")],
    }
    if trace.get("profsim", {}).get("partial"):
        facts["partial"] = True
    if "schemaVersion" not in trace:  # without Kineto, each trace's clock starts at 0
        return path.stat().st_mtime_ns / 1000, facts
    return trace.get("baseTimeNanoseconds", 0) / 1000 + (events[0]["ts"] if events else 0), facts


def read_traces(folder: Path, exported: Sequence[Path] = ()) -> list[Json]:
    """Oldest first. File times can tie, so exports go as last written, and others by their own clocks."""
    written = [path for path in reversed(dict.fromkeys(reversed(exported))) if path.exists()]
    found = [path for pattern in ("*.json", "*.json.gz") for path in folder.glob(pattern)]
    others = sorted((read_trace(path) for path in found if path not in written), key=lambda trace: trace[0])
    return [facts for _, facts in [*map(read_trace, written), *others]]


def ending(facts: list[Json], output: str, signal: str | None) -> tuple[str | None, str | None]:
    if signal:
        return "crash", signal
    if misuse := re.search(r"^out of order: (.*)", output, re.MULTILINE):
        return "invalid-state", misuse[1]
    for fact in facts:
        if "raised" in fact:
            message = f"{fact['raised']}: {fact['text']}"
            codes = (code for pattern, code in ERRORS.items() if re.search(pattern, message))
            return next(codes, "unclassified"), message[:200]
    return None, None


def outcome_of(facts: list[Json], output: str, signal: str | None, folder: Path) -> Json:
    error, message = ending(facts, output, signal)
    batches = [(fact["batch"], fact["action"]) for fact in facts if "batch" in fact]
    warned = "\n".join(fact["warning"] for fact in facts if "warning" in fact)
    summaries = [set(fact["summary"]) for fact in facts if "summary" in fact]
    return {
        "error": error,
        "message": message,
        "warnings": sorted(code for fragment, code in WARNINGS.items() if fragment in warned),
        "summary": batch_spans(name for name, _ in batches if name in summaries[-1]) if summaries else None,
        "timeline": [{"batches": span, "action": action} for span, action in spans(batches)],
        "traces": read_traces(folder, [Path(fact["exported"]) for fact in facts if "exported" in fact]),
        "stale_ranges": sorted({fact["stale_range"] for fact in facts if "stale_range" in fact}),
    }
