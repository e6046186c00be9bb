"""Time `profsim check` on a 300-line script, beside `python -c "import torch"`: compare.py PROFSIM."""

import json
import os
import pathlib
import statistics
import subprocess
import sys
import time

SCRIPT = pathlib.Path(__file__).resolve().parent / "samples" / "language_model.py"
ROUND_COUNT = 7
# What the script writes when it is run for real. A quick "cannot tell" is no result.
TRACES = [["train:14-19"], ["train:34-39"]]


def timed(command: list[str]) -> tuple[float, float, str]:
    """The wall time, the CPU time of the process and its children, and what it printed."""
    before, started = os.times(), time.perf_counter()
    run = subprocess.run(command, capture_output=True, text=True)
    seconds, after = time.perf_counter() - started, os.times()
    if run.returncode != 0:
        sys.exit(f"{command} exited with {run.returncode}:\n{run.stdout}{run.stderr}")
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return seconds, cpu_seconds, run.stdout


def main(profsim: str) -> None:
    check = [profsim, "check", str(SCRIPT), "--format", "json", "--", "--profile", "--max-steps"]
    commands = {
        "import torch": [sys.executable, "-c", "import torch"],
        "check, 200 steps": [*check, "200"],
        "check, 1,000,000 steps": [*check, "1000000"],
    }
    # In turn, so that a change in the machine's load falls on all alike.
    rounds = [[timed(command) for command in commands.values()] for _ in range(ROUND_COUNT)]
    for _, _, printed in rounds[0][1:]:
        if [trace["batches"] for trace in json.loads(printed)["traces"]] != TRACES:
            sys.exit(f"the answer is not {TRACES}: {printed}")
    medians = [[statistics.median(run[part] for run in runs) for part in (0, 1)] for runs in zip(*rounds)]
    for name, (wall, cpu) in zip(commands, medians):
        shares = f"{wall / medians[0][0]:.2f} of its time, {cpu / medians[0][1]:.2f} of its CPU"
        print(f"{name:24}{wall * 1000:7.0f} ms{cpu * 1000:7.0f} ms of CPU   {shares}")


if __name__ == "__main__":
    main(sys.argv[1])
