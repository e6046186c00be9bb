"""Run the `profsim` command on many scenarios at once."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

Json = dict[str, Any]

DEFAULT_PROGRAM = os.environ.get("PROFSIM", str(Path(__file__).resolve().parents[2] / "run"))


def ask(program: str, arguments: list[str], scenarios: list[Json]) -> list[Json]:
    """Return the command's JSON answer for each scenario. Exit 2 if it cannot read one."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(scenario) + "\n" for scenario in scenarios)
        file.flush()
        command = [program, *arguments, file.name, "--format", "json"]
        try:
            run = subprocess.run(command, capture_output=True, encoding="utf-8")
        except OSError as error:
            give_up(f"cannot run {program}: {error.strerror}")
    answers = [json.loads(line) for line in run.stdout.split("\n") if line]
    if run.returncode == 2 or len(answers) != len(scenarios):
        give_up(run.stderr.replace(file.name, "scenarios").strip())
    return answers


def read_scenarios(text: str) -> list[Json]:
    """Read JSON Lines that hold scenarios, or recorded cases with a scenario in each."""
    scenarios = []
    for number, line in enumerate(text.lstrip("\ufeff").split("\n"), 1):
        try:
            if line.strip():
                entry = json.loads(line)
                scenarios.append(dict(entry.get("scenario", entry)))
        except (ValueError, TypeError, AttributeError) as error:
            give_up(f"line {number} is not a JSON object: {error}")
    if not scenarios:
        give_up("there is no scenario to run")
    return scenarios


def give_up(message: str, exit_code: int = 2) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(exit_code)
