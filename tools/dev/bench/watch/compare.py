"""What `profsim watch` costs a job: compare.py PROFSIM.

The job is this file again. It takes the hook in and out between short rounds, so that a change in the
machine's load falls on both sides alike.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

ROUND_COUNT = 300
LONG_RUN_STEPS = 1_000_000
STEPS_AN_EPOCH, VALIDATION_BATCHES = 1000, 10


def started_idle_profiler() -> Any:
    import torch

    return torch.profiler.profile(
        schedule=torch.profiler.schedule(wait=10**9, warmup=1, active=1)
    ).__enter__()


def seconds_a_pass(work: Callable[[], object], prof: Any, count: int) -> float:
    for _ in range(2):  # the first stretch lets the interpreter adapt to the functions that were swapped
        began = time.thread_time()
        for _ in range(count):
            work()
            prof.step()
    return (time.thread_time() - began) / count


def training_step(input_count: int, hidden_count: int, batch_size: int) -> Callable[[], None]:
    import torch

    layers = torch.nn.Linear(input_count, hidden_count), torch.nn.ReLU(), torch.nn.Linear(hidden_count, 10)
    model, loss = torch.nn.Sequential(*layers), torch.nn.CrossEntropyLoss()
    optimizer = torch.optim.Adam(model.parameters())
    inputs, labels = torch.randn(batch_size, input_count), torch.randint(10, (batch_size,))

    def train() -> None:
        optimizer.zero_grad()
        loss(model(inputs), labels).backward()
        optimizer.step()

    return train


def measure_overheads() -> None:
    import torch
    from profsim_watch.process import Process

    torch.set_num_threads(1)
    jobs: list[tuple[str, Callable[[], object], int]] = [
        ("idle step()", lambda: None, 40),
        ("MLP 784-256-10, batch 64", training_step(784, 256, 64), 2),
        ("MLP 64-128-10, batch 32", training_step(64, 128, 32), 3),
    ]
    profilers = [started_idle_profiler()]
    process = Process(os.environ["BENCHMARK_RUN_FOLDER"])
    profilers.append(started_idle_profiler())
    wrapped = [(owner, name, wrapper) for owner, name, _, wrapper in process._session.patches._replaced]

    def time_side(is_watched: bool, work: Callable[[], object], count: int) -> float:
        for owner, name, wrapper in wrapped:
            setattr(owner, name, wrapper if is_watched else wrapper.__wrapped__)
        return seconds_a_pass(work, profilers[is_watched], count)

    for title, work, count in jobs:
        rounds = [[time_side(side, work, count) for side in (False, True)] for _ in range(ROUND_COUNT)]
        # Other processes only ever add time, so each side's quickest tenth says the most about it.
        plain, watched = (statistics.mean(sorted(side)[: ROUND_COUNT // 10]) for side in zip(*rounds))
        median = statistics.median(ours / theirs - 1 for theirs, ours in rounds)
        times = f"{plain * 1e6:7.1f} us, watched {watched * 1e6:7.1f} us"
        print(f"{title:26}{times}   {watched / plain - 1:+.1%} (median of all pairs {median:+.1%})")


def run_long() -> None:
    import torch

    class Model(torch.nn.Linear):
        def forward(self, input: Any) -> Any:
            return input

    model, peaks = Model(1, 1), []
    window = torch.profiler.schedule(wait=99_995, warmup=2, active=3)
    handler = torch.profiler.tensorboard_trace_handler("traces")
    with torch.profiler.profile(schedule=window, on_trace_ready=handler) as prof:
        for step in range(1, LONG_RUN_STEPS + 1):
            model(None)
            prof.step()
            if step % STEPS_AN_EPOCH == STEPS_AN_EPOCH // 2:
                with torch.no_grad():
                    for _ in range(VALIDATION_BATCHES):
                        model(None)
            if step % (LONG_RUN_STEPS // 5) == 0:
                peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    print("peak memory after each 200,000 steps, in KiB:", *peaks, file=sys.stderr)


def main(profsim: str) -> None:
    me = [sys.executable, os.path.abspath(__file__)]
    # The first job finds the hook's package, but does not start watched.
    unhooked = 'BENCHMARK_RUN_FOLDER=$PROFSIM_WATCH_RUN PYTHONPATH=$PROFSIM_WATCH_RUN exec "$@"'
    watch = [os.path.abspath(profsim), "watch", "--out", "capture"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [*watch, "--quiet", "--", "sh", "-c", unhooked, "sh", *me, "--overheads"], cwd=folder, check=True
        )
        report = subprocess.check_output([*watch, "--format", "json", "--", *me, "--long"], cwd=folder)
        (capture,) = json.loads(report)["captures"]
        if capture["trace_count"] != 10 or capture["differences"]:
            sys.exit(f"the capture is not what the job did: {capture}")
        size = os.path.getsize(f"{folder}/capture/rank0.yaml")
        print(f"the capture of {LONG_RUN_STEPS:,} steps: {size:,} bytes")


if __name__ == "__main__":
    {"--overheads": measure_overheads, "--long": run_long}.get(sys.argv[1], lambda: main(sys.argv[1]))()
