"""What a recorded step costs under each profiler, beside the same step with none just before it."""

from __future__ import annotations

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import profsim.torch
import torch
from embedded import EmbeddedProfiler
from training import make_batch_runner

ROUND_COUNT = 5
STEPS_PER_ROUND = 20
# One more than is run, so that no round holds the window's end.
ACTIVE = ROUND_COUNT * STEPS_PER_ROUND + 1


def _median_step_us(device: str, run_batch: Callable[[], None], end_step: Callable[[], None]) -> float:
    rounds = []
    for _ in range(ROUND_COUNT):
        started = time.perf_counter()
        for _ in range(STEPS_PER_ROUND):
            run_batch()
            end_step()
        if device == "cuda":
            torch.cuda.synchronize()
        rounds.append((time.perf_counter() - started) / STEPS_PER_ROUND * 1e6)
    return statistics.median(rounds)


def _measure(name: str, device: str, start_profiler: Callable[[], Any]) -> None:
    run_batch = make_batch_runner(device)
    bare_us = _median_step_us(device, run_batch, lambda: None)
    profiler = start_profiler()
    recorded_us = _median_step_us(device, run_batch, profiler.step)
    profiler.stop()
    later_us = _median_step_us(device, run_batch, lambda: None)
    print(
        f"overhead of {name}: {bare_us:.0f} us a step with no profiler, "
        f"{recorded_us / bare_us:.2f} times that while recording, {later_us / bare_us:.2f} times afterwards"
    )


def _started(module: Any) -> Any:
    schedule = module.schedule(wait=0, warmup=0, active=ACTIVE, repeat=1)
    profiler = module.profile(schedule=schedule, on_trace_ready=lambda _: None)
    profiler.start()
    return profiler


def overhead_of_torch(device: str, _folder: Path) -> None:
    _measure("torch.profiler.profile", device, lambda: _started(torch.profiler))


def overhead_of_safe_profile(device: str, _folder: Path) -> None:
    _measure("profsim.torch.profile", device, lambda: _started(profsim.torch))


def overhead_of_embedded_recorder(device: str, _folder: Path) -> None:
    profilers: list[EmbeddedProfiler] = []
    with tempfile.TemporaryDirectory() as folder:

        def start() -> EmbeddedProfiler:
            profilers.append(EmbeddedProfiler(device, Path(folder), active=ACTIVE, repeat=1))
            return profilers[0]

        _measure("profsim::Profiler", device, start)
    assert not profilers[0].problems, profilers[0].problems
