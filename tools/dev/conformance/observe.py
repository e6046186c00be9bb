#!/usr/bin/env python3
"""Run scenarios on the installed PyTorch and Lightning, and print what really happened.

    python observe.py < scenarios.jsonl > cases.jsonl

What runs is the script that `profsim repro` prints, or else the job in trainers/HOST.py.
Standard error gets the seconds that each run took.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from functools import partial

from batches import Batches
from command import DEFAULT_PROGRAM, Json, ask, give_up, read_scenarios
from probe import Probe
from runner import Job, observe
from stack import load_modules, load_stack, on_stack
from trainers import kind_that_runs


def run_repro(script: str, probe: Probe) -> None:
    sys.argv = ["repro.py", os.path.abspath("traces")]
    exec(compile(script, "repro.py", "exec"), probe.names)
    profiler = probe.names.get("profiler")
    # ScheduledProfiler prints a table for each phase, and no one summary.
    if profiler is not None and type(profiler).__name__ == "PyTorchProfiler":
        probe.note_summary(event.name for event in profiler.function_events or [])


def run_trainer(scenario: Json, probe: Probe) -> None:
    kind = kind_that_runs(scenario)
    assert kind and kind.run
    probe.guard_recorder()
    kind.run(scenario, Batches(scenario.get("faults", {}).get("raise_at")))


def jobs_for(program: str, scenarios: list[Json]) -> list[Job]:
    kinds = [kind_that_runs(scenario) for scenario in scenarios]
    scripted = [scenario for scenario, kind in zip(scenarios, kinds) if not kind]
    answers = iter(ask(program, ["repro", "--guard"], scripted) if scripted else [])
    jobs: list[Job] = []
    for number, (scenario, kind) in enumerate(zip(scenarios, kinds), 1):
        if kind:
            load_modules(kind.imports)
            jobs.append(partial(run_trainer, scenario))
        elif "script" in (answer := next(answers)):
            jobs.append(partial(run_repro, answer["script"]))
        else:
            give_up(f"scenario {number}: {answer['cannot_express']}", 3)
    return jobs


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--profsim", default=DEFAULT_PROGRAM, help="the command (default: $PROFSIM, or tools/run)"
    )
    program = parser.parse_args().profsim
    stack = load_stack()
    scenarios = [on_stack(scenario, stack) for scenario in read_scenarios(sys.stdin.read())]
    for scenario, job in zip(scenarios, jobs_for(program, scenarios)):
        started = time.perf_counter()
        case = {"scenario": scenario, "observed": observe(job)}
        print(json.dumps(case, separators=(",", ":")), flush=True)
        print(f"seconds {time.perf_counter() - started:.3f}", file=sys.stderr)


if __name__ == "__main__":
    main()
