"""Tell the user what is certain while the job still runs. The command does the predicting."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
from typing import Any

from .capture.base import Capture, Ending
from .capture.yaml_text import to_yaml

MOST_QUESTIONS = 12
TIME_LIMIT_S = 10
MOST_TRACES_SHOWN = 4


def _finding_lines(finding: dict[str, Any]) -> list[str]:
    place = f"  --> {finding['file']}:{finding['line']}:{finding['column']}"
    return [
        f"{finding['level']}[{finding['code']}]: {finding['message']}",
        *([place] if finding["file"] != "<stdin>" else []),
        f"  help: {finding['help']}",
    ]


def _prediction_line(result: dict[str, Any], heading: str) -> str:
    if "cannot_tell" in result:
        return f"cannot tell in advance what this fit will write: {result['cannot_tell']['message']}"
    shown = [" ".join(trace["batches"][:6]) or "no batch" for trace in result["traces"][:MOST_TRACES_SHOWN]]
    count = result["trace_count"]
    if count is None:
        return f"{heading} traces without end, holding {'; '.join(shown)}; ..."
    listed = f", holding {'; '.join(shown)}" + "; ..." * (count > len(shown)) if shown else ""
    return f"{heading} {count} trace{'s' * (count != 1)}{listed}"


class Alerts:
    def __init__(self, program: str) -> None:
        self._program = program
        self._questions_left = MOST_QUESTIONS
        self._said: set[str] = set()

    def __call__(self, capture: Capture, ending: Ending | None, heading: str) -> None:
        """Only a node's first rank speaks, unless it is of what may kill this process."""
        is_fatal = capture.outcome.error is not None
        if not is_fatal and (self._questions_left <= 0 or os.environ.get("LOCAL_RANK", "0") != "0"):
            return
        self._questions_left -= 1
        result = self._check(capture.scenario(ending))
        lines = [f"profsim watch: {_prediction_line(result, heading)}"] if result and heading else []
        for finding in result.get("findings", []):
            if finding["code"] not in self._said and "caused_by" not in finding:
                self._said.add(finding["code"])
                lines.append("profsim watch: " + "\n".join(_finding_lines(finding)))
        text = "".join(each if each.isprintable() or each == "\n" else "?" for each in "\n".join(lines))
        if text:
            with contextlib.suppress(OSError, ValueError):  # the job may have closed the stream
                print(text, file=sys.stderr, flush=True)

    def _check(self, scenario: dict[str, Any]) -> dict[str, Any]:
        try:
            answer = subprocess.run(
                [self._program, "check", "-", "--format", "json"],
                input=to_yaml(scenario),
                capture_output=True,
                timeout=TIME_LIMIT_S,
            )
            return dict(json.loads(answer.stdout))
        except (OSError, ValueError, subprocess.TimeoutExpired):  # on another node the command may be missing
            return {}
