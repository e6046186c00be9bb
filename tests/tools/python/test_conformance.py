"""Conformance must be able to fail, and must see what the recorded corpus saw."""

import json
import os
import subprocess
import sys
from pathlib import Path

import compare
import conform
import profsim
import pytest
from jobs import COMMAND, SOURCE, python

CORPUS = [
    json.loads(line) for line in (SOURCE / "tests/data/corpus/torch-2.14.1-lightning-2.6.6.jsonl").open()
]
STALE_LINES = json.loads((SOURCE / "tests/data/corpus/stale-range-lines.json").read_text())


def test_observe_agrees_with_the_recorded_outcomes_and_sees_a_stale_range():
    by_error = {
        case["observed"]["error"]: case for line, case in enumerate(CORPUS) if line not in STALE_LINES
    }
    cases = [*by_error.values(), CORPUS[STALE_LINES[0]]]
    lines = "".join(json.dumps(case["scenario"]) + "\n" for case in cases)
    run = python(SOURCE / "tools/dev/conformance/observe.py", "--profsim", COMMAND, input=lines)
    *seen, stale = (json.loads(line)["observed"] for line in run.stdout.splitlines())
    assert len(seen) >= 8
    assert [compare.facts(each) for each in seen] == [compare.facts(case["observed"]) for case in cases[:-1]]
    assert stale["stale_ranges"] and not any(each["stale_ranges"] for each in seen)


@pytest.mark.parametrize(
    "change",
    [
        {"traces": []},
        {"timeline": []},
        {"summary": ["val:0"]},
        {"warnings": ["no-warmup"]},
        {"error": "crash"},
    ],
)
def test_any_difference_fails(change):
    case = next(case for case in CORPUS if case["observed"]["traces"] and not case["observed"]["warnings"])
    predicted, observed = profsim.check(case["scenario"]).json, {**case["observed"], "stale_ranges": []}
    assert conform.judge(case["scenario"], predicted, observed)[0] == "passed"
    assert conform.judge(case["scenario"], predicted, {**observed, **change})[0] == "failed"


def test_a_wrong_prediction_fails_the_command():
    Path("off-by-one").write_text(
        f'#!/bin/sh\n[ "$1" = check ] && set -- "$@" --set loop.resume_step=1\nexec "{COMMAND}" "$@"\n'
    )
    Path("off-by-one").chmod(0o755)
    schedule = {"wait": 1, "warmup": 1, "active": 2}
    scenario = {
        "host": "loop",
        "loop": {"steps": 5},
        "profiler": {"schedule": schedule, "handler": "tensorboard"},
    }
    Path("one.jsonl").write_text(json.dumps(scenario))
    command = [SOURCE / "tools/dev/conformance/run", "--python", sys.executable, "--scenarios", "one.jsonl"]
    environment = {**os.environ, "PROFSIM": str(Path("off-by-one").resolve())}
    run = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert run.returncode == 1
    assert "real      [(['train:2-3'], [2, 3])]" in run.stdout
    assert run.stdout.endswith("0 passed, 1 failed, 0 skipped\n")


def test_each_trainers_job_does_what_was_recorded_and_another_outcome_fails():
    recorded = [json.loads(line) for line in (SOURCE / "tests/sim/hosts/recorded/recorded.jsonl").open()]
    by_ending = {
        (case["host"], case["expect"]["error"]): case for case in recorded if case["expect"]["traces"]
    }
    cases = list(by_ending.values())
    cases.append({**cases[0], "name": "altered", "expect": {**cases[0]["expect"], "traces": []}})
    for number, case in enumerate(cases):
        Path(f"{number}.json").write_text(json.dumps(case))
    run = python(
        SOURCE / "tools/dev/conformance/record.py", *(f"{number}.json" for number in range(len(cases)))
    )
    assert len({case["host"] for case in cases}) >= 5
    assert run.returncode == 1
    assert [line.split()[0] for line in run.stderr.splitlines() if " differs: " in line] == ["altered"]
