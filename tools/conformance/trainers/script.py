"""Any calls on profile objects."""

from __future__ import annotations

from random import Random

from command import Json
from drawing import READS, profiler

from trainers import JobKind


def draw(rng: Random) -> Json:
    """One or two rounds of start and stop on one profile, at times with a call out of place."""
    calls: list[str] = []
    for _ in range(rng.choice([1, 2, 2])):
        calls += ["start"] + ["batch", "step"] * rng.randint(0, 8) + ["stop"]
        calls += rng.choice([[], [], READS[:1], READS[1:]])
    for _ in range(rng.choice([0, 1, 1])):
        extra = rng.choice(["start", "stop", "step", "batch", *READS])
        calls.insert(rng.randint(0, len(calls)), extra)
    return {"profiler": {"handler": "tensorboard", **profiler(rng)}, "script": calls}


JOB_KINDS = [JobKind(draw, share=10)]
