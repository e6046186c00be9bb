"""The model that every check trains, and what its traces must hold."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

import torch

WIDTH = 64
LAYER_COUNT = 4


class CannotRunError(Exception):
    """This machine lacks what the check needs."""


def require_gpu(device: str) -> None:
    if device != "cuda":
        raise CannotRunError("it needs a GPU")


def make_model() -> torch.nn.Module:
    layers = [(torch.nn.Linear(WIDTH, WIDTH), torch.nn.ReLU()) for _ in range(LAYER_COUNT)]
    return torch.nn.Sequential(*(part for layer in layers for part in layer))


def make_batch_runner(device: str) -> Callable[[], None]:
    model = make_model().to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    batch = torch.randn(32, WIDTH, device=device)

    def run_batch() -> None:
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()

    return run_batch


def expect_windows(folder: Path, device: str, expected: list[list[int]]) -> None:
    """On a GPU, each step must also have launches, and the kernels must be exactly theirs."""
    found = []
    for path in sorted(folder.glob("*.pt.trace.json")):
        spans = [event for event in json.loads(path.read_bytes())["traceEvents"] if event["ph"] == "X"]
        steps = [s for s in spans if s["name"].startswith("ProfilerStep#") and s["cat"] == "user_annotation"]
        found.append(sorted(int(step["name"].partition("#")[2]) for step in steps))
        launches = [s for s in spans if s["cat"].startswith("cuda_") and "LaunchKernel" in s["name"]]
        kernel_ids = {span["args"]["correlation"] for span in spans if span["cat"] == "kernel"}
        print(f"{path.name}: steps {found[-1]}, {len(launches)} launches, {len(kernel_ids)} kernels")
        if device == "cuda":
            launch_ids = {launch["args"]["correlation"] for launch in launches}
            assert kernel_ids == launch_ids, f"kernels and launches differ in ids {kernel_ids ^ launch_ids}"
            work = launches
        else:
            work = [span for span in spans if span["name"] in ("aten::linear", "batch")]
        for step in steps:
            count = sum(0 <= span["ts"] - step["ts"] <= step["dur"] for span in work)
            assert count > 0, f"{step['name']} holds no work"
    assert found == expected, f"the traces hold the steps {found}, and should hold {expected}"
