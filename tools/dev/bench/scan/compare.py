"""Time `profsim scan` on trees with 50 jobs, beside one `grep -r` and those 50 checks.

compare.py PROFSIM [ROUNDS]
"""

import json
import os
import pathlib
import resource
import statistics
import subprocess
import sys
import tempfile
import time

FILE_COUNTS = (10_000, 100_000)
JOB_COUNT = 50
JOB = """\
import torch
from torch.profiler import profile, schedule, tensorboard_trace_handler
from elsewhere import loader

model = torch.nn.Linear(2, 2)
plan = schedule(wait=2, warmup=1, active=3, repeat=1)
with profile(schedule=plan, on_trace_ready=tensorboard_trace_handler("log")) as prof:
    for batch in {batches}:
        model(torch.ones(2))
        prof.step()
"""
MODULE = "import os\nimport torch\nfrom . import layers, utils\n\n" + "".join(
    f"def layer_{index}(inputs, weights):\n    return torch.relu(inputs @ weights[{index}])\n\n"
    for index in range(50)
)
CONFIG = "".join(f"option_{index}: {index}\n" for index in range(50))


def grow(root: pathlib.Path, first: int, count: int) -> None:
    """Adds files of about 3 KB with no profiler, a hundred to a folder."""
    for index in range(first, count):
        path = root / f"part{index // 1000}/package{index // 100}/file{index}.{'py' if index % 5 else 'yaml'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(MODULE if index % 5 else CONFIG)


def timed(*commands: list[str]) -> tuple[float, float, bytes]:
    """The wall time, the CPU time, and what the last one printed."""
    before, started = os.times(), time.perf_counter()
    printed = [subprocess.run(command, stdout=subprocess.PIPE).stdout for command in commands][-1]
    seconds, after = time.perf_counter() - started, os.times()
    return seconds, sum(after[2:4]) - sum(before[2:4]), printed


def measure(
    profsim: str, root: pathlib.Path, jobs: list[pathlib.Path], round_count: int
) -> list[list[float]]:
    """The median wall and CPU times of the scan, and of its peer."""
    peer = [["grep", "-r", "-l", "profiler", str(root)], *([profsim, "check", str(job)] for job in jobs)]
    scan = [profsim, "scan", "--format", "json", str(root)]
    rounds = [[timed(scan), timed(*peer)] for _ in range(round_count)]
    found = json.loads(rounds[0][0][2])["jobs"]
    answered = [job for job in found if job["trace_count"] == 1 or "train:3-5" in job.get("condition", "")]
    if len(answered) != len(jobs):
        sys.exit(f"{len(answered)} of {len(jobs)} jobs got their answer")
    return [[statistics.median(run[part] for run in runs) for part in (0, 1)] for runs in zip(*rounds)]


def main(profsim: str, rounds: str = "3") -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = pathlib.Path(folder)
        jobs = [root / f"job{index}.py" for index in range(JOB_COUNT)]
        for index, job in enumerate(jobs):
            # Half lack a length, and finding their condition takes more runs.
            job.write_text(JOB.format(batches="loader" if index % 2 else "range(20)"))
        times = []
        for first, count in zip((JOB_COUNT, *FILE_COUNTS), FILE_COUNTS):
            grow(root, first, count)
            (wall, cpu), (peer_wall, peer_cpu) = measure(profsim, root, jobs, int(rounds))
            megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            times.append((wall, cpu))
            print(
                f"{count:,} files: {wall:.1f} s, {wall / peer_wall:.2f} of grep and the checks;",
                f"{cpu:.1f} s of CPU, {cpu / peer_cpu:.2f} of theirs; the largest process {megabytes:.0f} MB",
                flush=True,
            )
        wall_growth, cpu_growth = (large / small for small, large in zip(*times))
        print(f"ten times the files take {wall_growth:.1f} times as long, and {cpu_growth:.1f} times the CPU")


if __name__ == "__main__":
    main(*sys.argv[1:])
