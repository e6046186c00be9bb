"""For pytest, which loads it by itself: scenario files run as tests, and the `profsim_watch` fixture."""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import pytest

from profsim.pytest_plugin._scenarios import ScenarioFile, is_scenario_file
from profsim.pytest_plugin._watch import Capture, watch_block

__all__ = ["Capture"]

_PATTERNS = "profsim_scenarios"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        _PATTERNS,
        "Patterns of the files to run as profsim scenarios. By default, each is known by its content",
        type="args",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if is_scenario_file(file_path, parent.config.getini(_PATTERNS)):
        return ScenarioFile.from_parent(parent, path=file_path)
    return None


@pytest.fixture
def profsim_watch(tmp_path_factory: pytest.TempPathFactory) -> Callable[[], AbstractContextManager[Capture]]:
    """`with profsim_watch() as capture:` notes which batches each trace of the block's profilers holds."""
    return functools.partial(watch_block, tmp_path_factory)
