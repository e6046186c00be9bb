#!/usr/bin/env python3
"""Run scenarios on the installed PyTorch and Lightning, and print what really happened.

    python observe.py < scenarios.jsonl > cases.jsonl

What runs is the script that `profsim repro` prints, in a forked child, so a crash is an observation too.
Standard error gets the seconds that each run took.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import json
import logging
import os
import re
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path
from typing import Any, NoReturn

import torch
from command import DEFAULT_PROGRAM, Json, ask, give_up, read_scenarios
from outcome import outcome_of
from probe import Probe

LONGEST_RUN_SECONDS = 120


def release(version: str) -> str:
    return ".".join(re.findall(r"\d+", version)[:3])


def load_stack() -> Json:
    """Import all that a script will, so that no child pays for it, and return the versions."""
    stack = {"torch": release(torch.__version__)}
    for package in ("lightning.pytorch", "pytorch_lightning"):
        try:
            stack["lightning"] = release(importlib.import_module(package).__version__)
            break
        except ImportError:
            continue
    if not torch.autograd.kineto_available():
        print(
            "this PyTorch build has no Kineto, so it ignores schedules and writes no trace", file=sys.stderr
        )
    with contextlib.suppress(ImportError):
        importlib.import_module("profsim.lightning")
    torch.set_num_threads(1)
    logging.disable(logging.CRITICAL)
    torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1).step()
    return stack


def on_stack(scenario: Json, stack: Json) -> Json:
    """The scenario, with the installed versions in place of its own."""
    if str(scenario.get("host")).strip().lower() != "lightning":
        return {**scenario, "stack": {"torch": stack["torch"]}}
    if "lightning" not in stack:
        give_up(f"a scenario needs Lightning, which {sys.executable} cannot import", 3)
    return {**scenario, "stack": stack}


def scripts_for(program: str, scenarios: list[Json]) -> list[str]:
    answers = ask(program, ["repro", "--guard"], scenarios)
    for number, answer in enumerate(answers, 1):
        if "script" not in answer:
            give_up(f"scenario {number}: {answer['cannot_express']}", 3)
    return [answer["script"] for answer in answers]


def space_out_exports() -> None:
    """Old releases name a trace by the millisecond, so two quick ones would share a file."""
    profile: Any = torch.profiler.profile
    export = profile.export_chrome_trace

    def spaced(*arguments: Any, **options: Any) -> None:
        export(*arguments, **options)
        time.sleep(0.002)

    profile.export_chrome_trace = spaced


def run_child(script: str, scratch: Path) -> NoReturn:
    try:
        os.chdir(scratch)
        tempfile.tempdir = str(scratch)
        signal.alarm(LONGEST_RUN_SECONDS)
        with open("output", "w") as output, open("log", "w") as log:
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
            space_out_exports()
            probe = Probe(log)
            probe.run(script, str(scratch / "traces"))
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def observe(script: str) -> Json:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        sys.stdout.flush()
        child = os.fork()
        if child == 0:
            run_child(script, scratch)
        _, status = os.waitpid(child, 0)
        killer = signal.Signals(os.WTERMSIG(status)).name if os.WIFSIGNALED(status) else None
        facts = [json.loads(line) for line in (scratch / "log").read_text().splitlines()]
        output = (scratch / "output").read_text(errors="replace")
        outcome = outcome_of(facts, output, killer, scratch / "traces")
        if status != 0 and outcome["error"] is None:
            outcome.update(error="unclassified", message=output[-200:])
        return outcome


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
    for scenario, script in zip(scenarios, scripts_for(program, scenarios)):
        started = time.perf_counter()
        case = {"scenario": scenario, "observed": observe(script)}
        print(json.dumps(case, separators=(",", ":")), flush=True)
        print(f"seconds {time.perf_counter() - started:.3f}", file=sys.stderr)


if __name__ == "__main__":
    main()
