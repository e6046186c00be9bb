"""Runs recorder_bench and the same jobs on torch.profiler, in turns, and prints the ratios.

Usage, with a Python that has PyTorch: beside_torch.py PATH/TO/recorder_bench
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from torch.profiler import ProfilerActivity, profile, schedule

ROUND_COUNT = 5


def torch_idle_steps_per_second() -> float:
    count = 50_000
    with profile(
        activities=[ProfilerActivity.CPU], schedule=schedule(wait=10**12, warmup=1, active=1)
    ) as profiler:
        started = time.process_time()
        for _ in range(count):
            profiler.step()
        return count / (time.process_time() - started)


def torch_events_per_second() -> float:
    tensor = torch.zeros(1)
    with profile(activities=[ProfilerActivity.CPU]) as profiler:
        for _ in range(200_000):
            tensor.add_(tensor)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trace.json"
        started = time.process_time()
        profiler.export_chrome_trace(str(path))
        seconds = time.process_time() - started
        return len(json.loads(path.read_text())["traceEvents"]) / seconds


def our_rates(program: str) -> dict[str, float]:
    report = json.loads(subprocess.check_output([program, "--benchmark_format=json"]))
    return {
        run["name"].removesuffix("/iterations:1"): run["items_per_second"] for run in report["benchmarks"]
    }


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rounds = [
        {**our_rates(sys.argv[1]), "step": torch_idle_steps_per_second(), "export": torch_events_per_second()}
        for _ in range(ROUND_COUNT)
    ]
    rate = {name: statistics.median(rates[name] for rates in rounds) for name in rounds[0]}
    print(f"medians of {ROUND_COUNT} rounds, by CPU time, beside torch {torch.__version__}")
    ours, theirs = rate["idle_step"], rate["step"]
    print(
        f"idle step(): {1e9 / ours:.1f} ns against {1e9 / theirs:.0f} ns, {ours / theirs:.0f} times cheaper"
    )
    for kind in ("ranges", "kernels"):
        ours, theirs = rate[f"write_trace/{kind}"] / 1e6, rate["export"] / 1e6
        print(f"writing {kind}: {ours:.2f} against {theirs:.2f} million events/s, {ours / theirs:.1f} times")


if __name__ == "__main__":
    main()
