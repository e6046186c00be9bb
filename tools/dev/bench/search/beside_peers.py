#!/usr/bin/env python3
"""Time `profsim fuzz` beside real PyTorch and Lightning, and `profsim verify` beside Spin, in one run."""

from __future__ import annotations

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CONFORMANCE = Path(__file__).resolve().parents[2] / "conformance"
SMALLEST_BOUNDS = ["--max-wait=0", "--max-warmup=0", "--max-active=1", "--max-repeat=0", "--max-skip-first=0"]
FEWEST_JOBS = ["--max-train-batches=1", "--max-val-batches=0", "--max-epochs=1"]


@dataclass
class Run:
    out: str
    err: str
    seconds: float
    cpu_seconds: float


def run(*command: str | Path, text: str = "", folder: str | None = None, passing: int = 0) -> Run:
    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cpu_before, before = cpu_seconds(), time.perf_counter()
    done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=folder, check=False)
    if done.returncode != passing:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return Run(done.stdout, done.stderr, time.perf_counter() - before, cpu_seconds() - cpu_before)


def real_scenarios_a_second(python: str, profsim: Path, process_count: int) -> float:
    """Counts only the runs themselves, and not the time to import PyTorch."""
    scenarios = run(python, CONFORMANCE / "sample.py", "1", "100").out

    def rate(_: int) -> float:
        observed = run(python, CONFORMANCE / "observe.py", "--profsim", profsim, text=scenarios)
        lines = [line for line in observed.err.splitlines() if line.startswith("seconds ")]
        return len(lines) / sum(float(line.split()[1]) for line in lines)

    with ThreadPoolExecutor(process_count) as pool:
        return sum(pool.map(rate, range(process_count)))


def show_rate(label: str, count: int, timed: Run, peer_rates: Sequence[float] = ()) -> None:
    rate = count / timed.seconds
    ratios = " and ".join(f"{rate / peer_rate:,.0f}" for peer_rate in peer_rates)
    print(f"{label}: {count:,} in {timed.seconds:.2f} s, {rate:,.0f} a second", end="")
    print(
        f" ({count / timed.cpu_seconds:,.0f} a CPU second)",
        f"{ratios} times those" if ratios else "",
        flush=True,
    )


def time_fuzz(python: str, profsim: Path, folder: str) -> None:
    peer_rates = [real_scenarios_a_second(python, profsim, count) for count in (1, os.cpu_count() or 1)]
    print("real stack: {:.1f} scenarios a second one at a time, and {:.1f} on every core".format(*peer_rates))
    case_count = 3_000_000
    for policy, passing in (("safe", 0), ("upstream", 1)):
        flags = [f"--policy={policy}", "--seed=1", f"--cases={case_count}"]
        timed = run(profsim, "fuzz", *flags, folder=folder, passing=passing)
        show_rate(f"fuzz, {policy}", case_count, timed, peer_rates)


def time_verify(profsim: Path, folder: str) -> None:
    for label, bounds in (("all schedules", []), ("custom schedules", SMALLEST_BOUNDS)):
        timed = run(profsim, "verify", "--format=json", *bounds, *FEWEST_JOBS)
        show_rate(f"verify, states of {label}", json.loads(timed.out)["states"], timed)
    whole = run(profsim, "verify")
    print(f"verify, no flags: {whole.seconds:.2f} s ({whole.cpu_seconds:.2f} CPU seconds)")

    Path(folder, "safe.pml").write_text(run(profsim, "verify", "--promela").out)
    steps = (
        ["spin", "-a", "safe.pml"],
        ["cc", "-w", "-DSAFETY", "-o", "pan", "pan.c"],
        ["./pan", "-m200000"],
    )
    runs = [run(*step, folder=folder) for step in steps]
    if "errors: 0" not in runs[-1].out:
        sys.exit(f"Spin found an error:\n{runs[-1].out}")
    states = next(line.split()[0] for line in runs[-1].out.splitlines() if "states, stored" in line)
    seconds, cpu_seconds = sum(each.seconds for each in runs), sum(each.cpu_seconds for each in runs)
    print(f"Spin, from model to verdict: {states} states in {seconds:.2f} s ({cpu_seconds:.2f} CPU seconds)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="one that has PyTorch and Lightning")
    parser.add_argument("--profsim", type=Path, default=CONFORMANCE.parents[2] / "build/release/bin/profsim")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as folder:
        time_fuzz(options.python, options.profsim.resolve(), folder)
        time_verify(options.profsim.resolve(), folder)


if __name__ == "__main__":
    main()
