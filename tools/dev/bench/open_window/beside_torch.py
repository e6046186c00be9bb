#!/usr/bin/env python3
"""Time the opening of a window, in profsim.torch.profile and in PyTorch's own, in turns.

Usage, with a Python that has PyTorch and the profsim package: beside_torch.py
"""

from __future__ import annotations

import statistics
import time
import warnings
from collections.abc import Callable
from typing import Any

import profsim.torch
import torch

ROUND_COUNT = 200
OBJECT_COUNTS = (0, 5_000_000)


def discard(_: object) -> None:
    pass


def by_a_schedule(module: Any) -> float:
    """The two calls of step() that begin the warm-up and the recording."""
    schedule = module.schedule(wait=1, warmup=1, active=1, repeat=1)
    with module.profile(schedule=schedule, on_trace_ready=discard) as profiler:
        started = time.perf_counter()
        profiler.step()
        profiler.step()
        seconds = time.perf_counter() - started
        torch.ones(1)
    return seconds


def by_a_with_block(module: Any) -> float:
    """From the constructor to the block's first line."""
    started = time.perf_counter()
    with module.profile(record_shapes=True, on_trace_ready=discard):
        seconds = time.perf_counter() - started
        torch.ones(1)
    return seconds


def compare(opening: Callable[[Any], float], object_count: int) -> None:
    rounds = [[opening(module) for module in (torch.profiler, profsim.torch)] for _ in range(ROUND_COUNT)]
    theirs, ours = (statistics.median(seconds) * 1e6 for seconds in zip(*rounds))
    name = opening.__name__.replace("_", " ")
    print(f"{name}, {object_count:,} more objects: torch {theirs:.0f} us, ", end="")
    print(f"profsim {ours:.0f} us, ratio {ours / theirs:.2f}")


def main() -> None:
    warnings.simplefilter("ignore")
    for object_count in OBJECT_COUNTS:
        alive: list[list[None]] = [[] for _ in range(object_count)]
        for opening in (by_a_schedule, by_a_with_block):
            compare(opening, len(alive))


if __name__ == "__main__":
    main()
