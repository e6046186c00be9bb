"""A GPU that runs well behind its host, as it does in real training."""

from __future__ import annotations

import json
from pathlib import Path

import profsim.torch
import torch
from embedded import EmbeddedProfiler
from training import CannotRunError, expect_windows, require_gpu

SLOW_CYCLE_COUNT = 40_000_000  # about 20 ms


def _slow_batch(values: torch.Tensor) -> None:
    if values.is_cuda:
        with torch.cuda.device(values.device):
            torch.cuda._sleep(SLOW_CYCLE_COUNT)
    torch.nn.functional.linear(values, values)


def _ready_values(device: str) -> torch.Tensor:
    values = torch.ones(8, 8, device=device)
    _slow_batch(values)  # the first call loads libraries
    return values


def windows_that_stop_closes(device: str, folder: Path) -> None:
    """The GPU's copy of each step's label then begins after the host's last operator."""
    values = _ready_values(device)
    with profsim.torch.profile(dirpath=folder / "block"):
        _slow_batch(values)
    expect_windows(folder / "block", device, [[0]])

    loss = values.sum()
    with profsim.torch.profile(dirpath=folder / "no schedule") as profiler:
        for _ in range(6):
            _slow_batch(values)
            profiler.step()
        loss.item()
    expect_windows(folder / "no schedule", device, [list(range(6))])

    schedule = torch.profiler.schedule(wait=1, warmup=1, active=3, repeat=1)
    with profsim.torch.profile(dirpath=folder / "break", schedule=schedule) as profiler:
        for _ in range(4):
            _slow_batch(values)
            profiler.step()
        _slow_batch(values)
    expect_windows(folder / "break", device, [[2, 3, 4]])


def work_on_a_second_gpu(device: str, folder: Path) -> None:
    require_gpu(device)
    if torch.cuda.device_count() < 2:
        raise CannotRunError("there is only one GPU")
    values = _ready_values("cuda:1")
    schedule = torch.profiler.schedule(wait=1, warmup=1, active=2, repeat=1)
    with profsim.torch.profile(dirpath=folder, schedule=schedule) as profiler:
        for _ in range(4):
            _slow_batch(values)
            profiler.step()
    expect_windows(folder, device, [[2, 3]])


def kernels_in_flight_as_a_window_closes(device: str, folder: Path) -> None:
    require_gpu(device)
    values = _ready_values(device)
    profiler = EmbeddedProfiler(device, folder, warmup=1, active=2, repeat=2)
    for _ in range(6):
        _slow_batch(values)
        profiler.step()
    profiler.stop()
    assert not profiler.problems, profiler.problems
    expect_windows(folder, device, [[1, 2], [4, 5]])


def graphs_that_the_host_runs_ahead_of(device: str, folder: Path) -> None:
    require_gpu(device)
    _ready_values(device)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        torch.cuda._sleep(SLOW_CYCLE_COUNT)
    profiler = EmbeddedProfiler(device, folder, warmup=1, active=2, repeat=2)
    for _ in range(6):
        graph.replay()
        profiler.step()
    profiler.stop()
    assert not profiler.problems, profiler.problems
    traces = [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]
    steps = [
        [each["args"]["step"] for each in t["traceEvents"] if each.get("cat") == "kernel"] for t in traces
    ]
    assert steps == [[1, 2], [4, 5]], f"the graph's kernels are in the steps {steps}"
