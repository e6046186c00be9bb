"""The parts of a random scenario that several hosts share."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any

from command import Json

ACTIONS = ["NONE", "WARMUP", "RECORD", "RECORD_AND_SAVE"]
READS = ["key_averages", "export_chrome_trace"]


def sometimes(rng: Random, **options: tuple[float, Sequence[Any]]) -> Json:
    """Give each key, with its probability, one of its values."""
    return {key: rng.choice(values) for key, (chance, values) in options.items() if rng.random() < chance}


def schedule_numbers(rng: Random) -> Json:
    return {
        "wait": rng.choice([0, 0, 1, 1, 1, 2, 2, 3, 5, 10]),
        "warmup": rng.choice([0, 1, 1, 1, 2, 2, 3]),
        "active": rng.choice([1, 1, 2, 3, 3, 4, 6, 10] * 8 + [0]),
        **sometimes(
            rng, repeat=(0.7, [0, 1, 1, 2, 3]), skip_first=(0.3, [1, 2, 5, 10]), skip_first_wait=(0.06, [1])
        ),
    }


def short_schedule(rng: Random) -> dict[str, int]:
    """A valid schedule whose windows fit in a few steps."""
    bounds = {"wait": (0, 3), "warmup": (0, 2), "active": (1, 3), "repeat": (0, 2)}
    return {name: rng.randint(*each) for name, each in bounds.items()}


def profiler(rng: Random) -> Json:
    spec = sometimes(rng, handler=(0.3, ["tensorboard", "tensorboard", "fixed_path", "uncalled", "none"]))
    draw = rng.random()
    if draw < 0.04:
        spec["schedule"] = "none"
    elif draw < 0.10:
        spec["schedule"] = {"actions": rng.choices(ACTIONS, k=rng.randint(1, 6))}
    elif draw < 0.85:
        spec["schedule"] = schedule_numbers(rng)
    return spec


def faults(rng: Random, phases: list[str]) -> Json:
    if rng.random() > 0.15:
        return {}
    kind = rng.choice(["raise_at", "stop_at"])
    phase = rng.choice(
        phases if kind == "raise_at" else [each for each in phases if each in ("train", "val")]
    )
    return {"faults": {kind: f"{phase}:{rng.randint(0, 9)}"}}


def raising_batch(rng: Random) -> Json:
    """For a host that has no early stop."""
    return {"faults": {"raise_at": f"train:{rng.randint(0, 12)}"}} if rng.random() < 0.15 else {}
