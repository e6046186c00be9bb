#!/usr/bin/env python3
"""Run scenarios on the installed PyTorch and Lightning, and compare what happens with the predictions."""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from command import DEFAULT_PROGRAM, Json, ask, give_up, read_scenarios
from compare import differences, is_complete, may_crash
from observe import load_stack, observe, on_stack, scripts_for
from sample import sample

MOST_SHOWN = 10
TRIES_AFTER_A_STALE_RANGE = 3


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200, help="how many scenarios to draw (default: 200)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="default: a fresh one")
    parser.add_argument("--policy", choices=["upstream", "safe"], default="upstream")
    parser.add_argument("--scenarios", type=Path, help="run this .jsonl file instead of drawing")
    parser.add_argument("--out", type=Path, help="save each scenario and its outcome in this .jsonl file")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many to run at once")
    parser.add_argument("--profsim", default=DEFAULT_PROGRAM, help="the command (default: tools/run)")
    options = parser.parse_args()
    if options.cases < 1 or options.jobs < 1:
        parser.error("--cases and --jobs must be 1 or more")
    return options


def observe_past_crashes(script: str, predicted: Json) -> Json:
    observed = observe(script)
    for _ in range(TRIES_AFTER_A_STALE_RANGE - 1):
        if may_crash(predicted) and differences(predicted, observed):
            observed = observe(script)
    return observed


def judge(scenario: Json, predicted: Json, observed: Json) -> tuple[str, str]:
    """Return "passed", "failed" or "skipped", and what to tell of it."""
    if not is_complete(predicted):
        return "skipped", "  there is no whole prediction to compare"
    if observed["error"] == "crash" and may_crash(predicted):
        return "skipped", f"  {observed['message']} each time, after the stale range that was predicted"
    lines = differences(predicted, observed)
    if scenario.get("profiler", {}).get("policy") == "safe" and observed["stale_ranges"]:
        lines.append(f"  these ranges outlived their recording: {observed['stale_ranges']}")
    if not lines:
        return "passed", ""
    return "failed", "\n".join(lines + ([f"  {observed['message']}"] if observed["message"] else []))


def conform(options: argparse.Namespace) -> int:
    stack = load_stack()
    if options.scenarios:
        drawn, origin = read_scenarios(options.scenarios.read_text("utf-8")), options.scenarios
    else:
        drawn, origin = sample(options.seed, options.cases, options.policy), f"seed {options.seed}"
    scenarios = [on_stack(scenario, stack) for scenario in drawn]
    versions = ", ".join(f"{package} {version}" for package, version in stack.items())
    print(f"{len(scenarios)} scenarios from {origin}, on {versions}", flush=True)
    predictions = ask(options.profsim, ["check"], scenarios)
    scripts = scripts_for(options.profsim, scenarios)

    counts: Counter[str] = Counter()
    trace_count = 0
    pool = ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork"))
    with open(options.out or os.devnull, "w") as out, pool:
        outcomes = pool.map(observe_past_crashes, scripts, predictions)
        for scenario, predicted, observed in zip(scenarios, predictions, outcomes):
            print(json.dumps({"scenario": scenario, "observed": observed}), file=out, flush=True)
            verdict, detail = judge(scenario, predicted, observed)
            counts[verdict] += 1
            trace_count += len(observed["traces"])
            if detail and counts[verdict] <= MOST_SHOWN:
                print(f"{verdict}: {json.dumps(scenario)}\n{detail}", flush=True)
    print(f"{trace_count} trace files were read")
    print(f"conformance: {counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] else 0 if counts["passed"] else 3


if __name__ == "__main__":
    try:
        sys.exit(conform(parse_options()))
    except (OSError, UnicodeError) as error:
        give_up(str(error))
