"""Time whole commands on very long jobs, beside an earlier build if one is given."""

from __future__ import annotations

import argparse
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

JOBS = {
    "endless": "host: lightning\ntrainer: {max_epochs: -1}\ndata: {train: 1000, val: 50}",
    "torchtitan": "host: torchtitan\nprofiler: {schedule: {wait: 96, warmup: 3, active: 1}}",
    "epochs": "host: lightning\ntrainer: {max_epochs: 90}\ndata: {train: 5005, val: 196}",
    "proof": "host: loop\nprofiler: {policy: safe, schedule: "
    "{skip_first: 100000, wait: 995, warmup: 2, active: 3, repeat: 50}}",
}
COMMANDS = [
    "check endless",
    "suggest endless --want train:500-502",
    "check torchtitan --set torchtitan.steps=1e3",
    "check torchtitan --set torchtitan.steps=1e6",
    "check torchtitan --set torchtitan.steps=1e9",
    "sweep torchtitan --set torchtitan.steps=3e3 --every 1",
    "sweep torchtitan --set torchtitan.steps=1e6 --every 1",
    "sweep torchtitan --set torchtitan.steps=1e9 --every 1",
    "sweep epochs",
    "verify proof",
]


@dataclass(order=True)
class Cost:
    cpu_seconds: float
    peak_megabytes: float
    exit_code: int

    def __str__(self) -> str:
        return f"{self.cpu_seconds * 1000:10,.1f} ms {self.peak_megabytes:4.0f} MB  exit {self.exit_code}"


def cost_of(command: list[str]) -> Cost:
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=silence), 0)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))


def median_cost(command: list[str]) -> Cost:
    """Of 9 runs, or of fewer once they have taken a second."""
    costs: list[Cost] = []
    while len(costs) < 9 and sum(cost.cpu_seconds for cost in costs) < 1:
        costs.append(cost_of(command))
    return sorted(costs)[len(costs) // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", metavar="PROFSIM", help="this build, and then any earlier one")
    builds = parser.parse_args().builds
    with tempfile.TemporaryDirectory() as folder:
        for name, text in JOBS.items():
            Path(folder, f"{name}.yaml").write_text(text + "\n")
        for command in COMMANDS:
            verb, job, *flags = command.split()
            costs = [median_cost([build, verb, f"{folder}/{job}.yaml", *flags]) for build in builds]
            print(f"{command:56}", *costs, sep="  ", flush=True)


if __name__ == "__main__":
    main()
