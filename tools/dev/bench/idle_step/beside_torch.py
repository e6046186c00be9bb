#!/usr/bin/env python3
"""Time a step() that records nothing, in profsim.torch.profile and in PyTorch's own, in turns.

Usage, with a Python that has PyTorch and the profsim package: beside_torch.py
"""

from __future__ import annotations

import time
import warnings
from typing import Any

import profsim.torch
import torch

STEP_COUNT = 20_000
ROUND_COUNT = 7
SCHEDULES: dict[str, Any] = {
    "numbers": torch.profiler.schedule(wait=10**9, warmup=1, active=3),
    "a function": lambda _: torch.profiler.ProfilerAction.NONE,
}


def nanoseconds_per_step(profile: Any, schedule: Any) -> float:
    with profile(schedule=schedule) as profiler:
        started = time.process_time_ns()
        for _ in range(STEP_COUNT):
            profiler.step()
        return (time.process_time_ns() - started) / STEP_COUNT


def main() -> None:
    warnings.simplefilter("ignore", profsim.ProfsimWarning)
    profiles = (torch.profiler.profile, profsim.torch.profile)
    for name, schedule in SCHEDULES.items():
        rounds = [[nanoseconds_per_step(each, schedule) for each in profiles] for _ in range(ROUND_COUNT)]
        theirs, ours = map(min, zip(*rounds))
        print(
            f"a schedule of {name}: torch {theirs:,.0f} ns, profsim {ours:,.0f} ns, ratio {theirs / ours:.1f}"
        )


if __name__ == "__main__":
    main()
