"""Plain PyTorch loops under `profsim.torch.profile`, and what they leave behind."""

from pathlib import Path

import outcome
import torch
from profsim.torch import profile, schedule


def window(wait=1, warmup=1, active=2, repeat=1, **options):
    numbers = schedule(wait=wait, warmup=warmup, active=active, repeat=repeat)
    return profile(schedule=numbers, **{"dirpath": "traces", **options})


def batch(index, phase="train"):
    with torch.profiler.record_function(f"batch/{phase}:{index}"):
        torch.ones(2).add_(1)


def run(prof, count, first=0, phase="train"):
    for index in range(first, first + count):
        batch(index, phase)
        prof.step()


def traces_in(folder="traces"):
    """Each trace's spans and labels, with a * after a partial one."""
    return [
        f"{' '.join(trace['batches'])} {trace['steps']}" + ("*" if trace.get("partial") else "")
        for trace in outcome.read_traces(Path(folder))
    ]


def batches_in_table(averages):
    return sorted(event.key.removeprefix("batch/") for event in averages if event.key.startswith("batch/"))
