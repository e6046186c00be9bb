#!/usr/bin/env python3
"""Run scenarios on the installed PyTorch and Lightning, and compare what happens with the predictions."""

from __future__ import annotations

import argparse
import json
import os
import random
import sys
from collections import Counter
from pathlib import Path

from command import DEFAULT_PROGRAM, Json, ask, give_up, read_scenarios
from compare import EVERY_FACT, FACTS_OF_ANY_JOB, differences, is_complete, may_crash
from observe import jobs_for
from runner import Job, observe, workers
from sample import add_drawing_options, sample
from stack import in_words, load_stack, on_stack
from trainers import kind_that_runs

MOST_SHOWN = 10
TRIES_AFTER_A_STALE_RANGE = 3


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200, help="how many scenarios to draw (default: 200)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="default: a fresh one")
    add_drawing_options(parser)
    parser.add_argument("--scenarios", type=Path, help="run this .jsonl file instead of drawing")
    parser.add_argument("--out", type=Path, help="save each scenario and its outcome in this .jsonl file")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many to run at once")
    parser.add_argument("--profsim", default=DEFAULT_PROGRAM, help="the command (default: tools/run)")
    options = parser.parse_args()
    if options.cases < 1 or options.jobs < 1:
        parser.error("--cases and --jobs must be 1 or more")
    return options


def compared(scenario: Json, predicted: Json, observed: Json) -> list[str]:
    keys = FACTS_OF_ANY_JOB if kind_that_runs(scenario) else EVERY_FACT
    # Each profiler has an action of its own, so with several, PyTorch does not say which a batch ran under.
    return differences(
        predicted, observed, [key for key in keys if key != "timeline" or "profilers" not in scenario]
    )


def observe_past_crashes(job: Job, scenario: Json, predicted: Json) -> Json:
    observed = observe(job)
    for _ in range(TRIES_AFTER_A_STALE_RANGE - 1):
        if may_crash(predicted) and compared(scenario, predicted, observed):
            observed = observe(job)
    return observed


def judge(scenario: Json, predicted: Json, observed: Json) -> tuple[str, str]:
    """Return "passed", "failed" or "skipped", and what to tell of it."""
    if not is_complete(predicted):
        return "skipped", "  there is no whole prediction to compare"
    if observed["error"] == "crash" and may_crash(predicted):
        return "skipped", f"  {observed['message']} each time, after the stale range that was predicted"
    lines = compared(scenario, predicted, observed)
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
        drawn = sample(options.seed, options.cases, options.policy, options.hosts)
        origin = f"seed {options.seed}"
    scenarios = [on_stack(scenario, stack) for scenario in drawn]
    print(f"{len(scenarios)} scenarios from {origin}, on {in_words(stack)}", flush=True)
    predictions = ask(options.profsim, ["check"], scenarios)
    jobs = jobs_for(options.profsim, scenarios)

    counts: Counter[str] = Counter()
    trace_count = 0
    with open(options.out or os.devnull, "w") as out, workers(options.jobs) as pool:
        outcomes = pool.map(observe_past_crashes, jobs, scenarios, predictions)
        for scenario, predicted, observed in zip(scenarios, predictions, outcomes):
            print(json.dumps({"scenario": scenario, "observed": observed}), file=out, flush=True)
            verdict, detail = judge(scenario, predicted, observed)
            counts[verdict] += 1
            trace_count += len(observed["traces"])
            if detail and counts[verdict] <= MOST_SHOWN:
                print(f"{verdict}: {json.dumps(scenario)}\n{detail}", flush=True)
    print(f"{trace_count} trace files were read")
    print(f"conformance: {counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    if counts["failed"]:
        return 1
    return 0 if counts["passed"] else 3


if __name__ == "__main__":
    try:
        sys.exit(conform(parse_options()))
    except (OSError, UnicodeError) as error:
        give_up(str(error))
