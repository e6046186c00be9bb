"""The scripts of `profsim repro`, run as a user would run them."""

import ast
import json
from pathlib import Path

import pytest
from jobs import SOURCE, batches_in, profsim_command, python

FOUNDING = SOURCE / "scenarios/founding"


def script_for(scenario):
    if isinstance(scenario, dict):
        Path("scenario.json").write_text(json.dumps(scenario))
        scenario = "scenario.json"
    printed = profsim_command("repro", scenario)
    assert printed.returncode == 0, printed.stderr
    return printed.stdout


def run_script(scenario):
    Path("repro.py").write_text(script_for(scenario))
    return python("repro.py", "traces")


@pytest.mark.parametrize(
    ("name", "traces"),
    [
        ("3-repeat-ignored", ["train:3-5"]),
        ("3-repeat-ignored-fix", ["train:3-5", "train:9-11", "train:15-17", "train:21-23", "train:27-29"]),
    ],
)
def test_audit_finds_in_the_traces_what_was_predicted(name, traces):
    scenario = FOUNDING / f"{name}.yaml"
    run = run_script(scenario)
    assert run.returncode == 0, run.stderr
    assert batches_in() == traces

    audit = profsim_command("audit", "traces", "--against", scenario, "--format", "json")
    assert audit.returncode == 0, audit.stdout + audit.stderr
    predicted = json.loads(profsim_command("check", scenario, "--format", "json").stdout)
    steps = [
        sorted(trace["steps"] for trace in result["traces"])
        for result in (json.loads(audit.stdout), predicted)
    ]
    assert steps[0] == steps[1]

    next(Path("traces").iterdir()).unlink()
    assert profsim_command("audit", "traces", "--against", scenario).returncode != 0


def test_a_call_out_of_order_is_shown_and_not_made():
    run = run_script({"host": "script", "script": ["start", "batch", "stop", "stop"]})
    assert run.returncode == 1
    assert run.stderr.endswith("out of order: stop_trace() while the recorder is idle\n")


def test_a_failed_job_leaves_only_the_predicted_traces():
    run = run_script(
        {
            "host": "lightning",
            "profiler": {"handler": "tensorboard"},
            "data": {"train": 9},
            "faults": {"raise_at": "train:2"},
        }
    )
    assert (run.returncode, batches_in()) == (1, [])
    assert "RuntimeError: injected failure" in run.stderr


@pytest.mark.parametrize(
    "text",
    ['"""\nimport os', "a\rb\x0cc\u2028d", "coding: utf-16", "'); print(1) #\\", "{0} naïve \U0001f600"],
)
def test_text_from_the_scenario_stays_data(text):
    def tree(words):
        job = {"host": "loop", "loop": {"steps": 1}, "profiler": {"extra_arguments": [words]}}
        return ast.parse(script_for({**job, "name": words, "description": words, "source": words}).encode())

    assert ast.dump(tree(text)) == ast.dump(tree("plain")).replace(repr("plain"), repr(text))
