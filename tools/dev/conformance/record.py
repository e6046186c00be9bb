"""Run scenarios for real, and print each as a line of JSON with what happened as its `expect` block.

python record.py FILE...               scenario files; one whose own `expect` differs fails the run
python record.py SEED COUNT [HOST...]  COUNT random scenarios of each kind that trainers/ runs itself
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from random import Random

import yaml
from command import DEFAULT_PROGRAM, Json, give_up
from observe import jobs_for
from runner import observe
from sample import draw
from stack import load_stack, on_stack
from trainers import job_kinds


def drawn(seed: str, count: str, *hosts: str) -> list[Json]:
    rng = Random(int(seed))
    kinds = [(host, kind) for host in hosts or job_kinds() for kind in job_kinds().get(host, []) if kind.run]
    return [draw(rng, host, kind) for host, kind in kinds for _ in range(int(count))]


def agrees(expected: Json, seen: Json) -> bool:
    traces = {**seen, **expected}["traces"]
    return (
        expected.get("error") == seen["error"]
        and expected.get("trace_count", len(traces)) == len(traces) == len(seen["traces"])
        and all(trace.items() <= real.items() for trace, real in zip(traces, seen["traces"]))
    )


def main(arguments: list[str]) -> int:
    if len(arguments) > 1 and arguments[0].isdigit() and arguments[1].isdigit():
        scenarios = drawn(*arguments)
    else:
        scenarios = [yaml.safe_load(Path(path).read_bytes()) for path in arguments]
    if not scenarios:
        give_up(f"there is no scenario to run\n\n{__doc__}")
    stack = load_stack()
    scenarios = [on_stack(scenario, stack) for scenario in scenarios]
    failure_count = 0
    for scenario, job in zip(scenarios, jobs_for(DEFAULT_PROGRAM, scenarios)):
        observed = observe(job)
        seen = {key: observed[key] for key in ("error", "traces")}
        if "expect" in scenario and not agrees(scenario["expect"], seen):
            print(f"{scenario.get('name')} differs: {seen} {observed['message'] or ''}", file=sys.stderr)
            failure_count += 1
        if seen["error"] != "crash":  # as a stale range can make it, on some runs
            print(json.dumps({**scenario, "expect": seen}, separators=(",", ":")), flush=True)
    return int(failure_count > 0)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (OSError, yaml.YAMLError) as error:
        give_up(str(error))
