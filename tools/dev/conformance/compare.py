"""Hold one prediction against what really happened."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from command import Json

EVERY_FACT = ("error", "warnings", "summary", "timeline", "traces")
# The rest need to know which profiler is the job's own, as only a `repro` script tells.
FACTS_OF_ANY_JOB = ("error", "warnings", "traces")


def facts(result: Json) -> dict[str, Any]:
    return {
        **{key: result[key] for key in ("error", "warnings", "summary")},
        "timeline": [(entry["batches"], entry["action"]) for entry in result["timeline"]],
        "traces": [
            (trace["batches"], trace["steps"], *(flag for flag in ("partial", "damaged") if trace.get(flag)))
            for trace in result["traces"]
        ],
    }


def differences(predicted: Json, observed: Json, keys: Sequence[str] = EVERY_FACT) -> list[str]:
    expected, real = facts(predicted), facts(observed)
    return [
        f"  {key}\n    real      {real[key]}\n    predicted {expected[key]}"
        for key in keys
        if real[key] != expected[key]
    ]


def may_crash(predicted: Json) -> bool:
    """A stale range writes to freed memory, after which a run may or may not survive."""
    return any(finding["code"] == "stale-range" for finding in predicted["findings"])


def is_complete(predicted: Json) -> bool:
    return "cannot_tell" not in predicted and not predicted.get("truncated")
