from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from profsim import _native

SUFFIXES = (".yaml", ".yml", ".json", ".jsonl")
LARGEST_SCENARIO_BYTES = 1 << 20
KEY = rb"""(?:^|[{,])[ \t]*(?:\xef\xbb\xbf)?["']?%b["']?[ \t]*:"""


def is_scenario_file(path: Path, patterns: list[str]) -> bool:
    """Other tools' files have `host` and `expect` too, so the host must be one of ours."""
    if patterns:
        return any(path.match(pattern) for pattern in patterns)
    if path.suffix.lower() not in SUFFIXES:
        return False
    try:
        with path.open("rb") as file:
            text = file.read(LARGEST_SCENARIO_BYTES)
    except OSError:
        return False
    hosts = "|".join(_native.host_names()).encode()
    has_host = re.search(KEY % b"host" + rb"""\s*["']?(?i:%b)(?![\w.:/-])""" % hosts, text, re.MULTILINE)
    return bool(has_host and re.search(KEY % b"expect", text, re.MULTILINE))


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        """A scenario takes milliseconds, and only running a file shows how many it holds."""
        runs = _native.test_file(os.fsencode(self.path))
        for number, (name, problems) in enumerate(runs, start=1):
            title = name or (self.path.stem if len(runs) == 1 else str(number))
            yield Scenario.from_parent(self, name=title, problems=problems)


class Scenario(pytest.Item):
    def __init__(self, *, problems: str, **options: Any) -> None:
        super().__init__(**options)
        self._problems = problems

    def runtest(self) -> None:
        if self._problems:
            pytest.fail(self._problems, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
