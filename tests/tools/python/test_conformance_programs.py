"""The generator must reach all of its forms, and the comparison must be able to fail."""

import json
import subprocess
from pathlib import Path

import check_programs
import programs
import pytest
from programs.draft import forms_of

TRACE = {"batches": ["train:2-3"], "steps": [2, 3]}
OUTCOME = {"error": None, "warnings": [], "traces": [TRACE]}
CASE = {
    "reach": "exact",
    "plain_batches": True,
    "one_profiler": True,
    "observed": {**OUTCOME, "message": None},
}
UNKNOWN = {"cannot_tell": "a branch on the loss"}


def verdict(exit_code=0, case=CASE, **result):
    printed = json.dumps({**OUTCOME, "findings": [], **result})
    return check_programs.judge(case, subprocess.CompletedProcess([], exit_code, printed, ""))[0]


def test_every_form_is_composed_into_valid_python():
    composed = [programs.compose(1, index) for index in range(4000)]
    for program in composed:
        for name, text in program.files.items():
            if name.endswith(".py"):
                compile(text, name, "exec")
    topics = [path.stem for path in Path(programs.__file__).with_name("forms").iterdir()]
    every_form = {f"{topic}: {name}" for topic in topics for name in forms_of(topic)}
    assert len(every_form) > 200
    assert every_form - {form for program in composed for form in program.forms} == set()
    assert composed[7] == programs.compose(1, 7) != programs.compose(2, 7)


@pytest.mark.parametrize(
    "change",
    [
        {"traces": []},
        {"traces": [{**TRACE, "steps": [3, 4]}]},
        {"traces": [{**TRACE, "batches": ["val:2-3"]}]},
        {"warnings": ["no-warmup"]},
        {"error": "no-profile"},
        {"exit_code": 2},
        {"exit_code": -11},
        {"exit_code": 1, **UNKNOWN, "findings": [{"code": "no-trace"}]},
    ],
)
def test_any_difference_is_a_wrong_answer(change):
    assert (verdict(), verdict(**change)) == ("right", "wrong")


def test_cannot_tell_is_counted_apart():
    assert verdict(3, **UNKNOWN) == "unanswered"
    assert verdict(3, {**CASE, "reach": "open"}, **UNKNOWN) == "unknowable"


@pytest.mark.parametrize(("least_answered", "exit_code"), [("0.5", 0), ("0.6", 1)])
def test_too_few_answers_fail(least_answered, exit_code):
    for name, result in {"known": {}, "unknown": UNKNOWN}.items():
        Path(name).write_text(json.dumps({**OUTCOME, "findings": [], **result}))
    cases = [{**CASE, "file": name, "args": [], "set": []} for name in ("known", "unknown")]
    Path("cases.json").write_text(json.dumps(cases))
    Path("stand-in").write_text('#!/bin/sh\ncat "$2"\n')
    Path("stand-in").chmod(0o755)
    command = [check_programs.__file__, ".", "--profsim", "./stand-in", "--least-answered", least_answered]
    run = subprocess.run(command, capture_output=True, text=True)
    assert "1 right, 0 wrong, 1 unanswered" in run.stdout
    assert run.returncode == exit_code
