"""One file for each host, under its name. Each lists its `JOB_KINDS`, and nothing lists the files.

A file imports PyTorch and its trainer inside its functions, since drawing scenarios needs neither.
"""

from __future__ import annotations

import functools
import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from command import Json

if TYPE_CHECKING:
    from batches import Batches


@dataclass(frozen=True)
class JobKind:
    """How to draw scenarios of one kind, and how to run them for real."""

    draw: Callable[[Random], Json]
    """Returns a scenario, less its `host`."""
    run: Callable[[Json, Batches], None] | None = None
    """Runs the job in an empty working folder. Without it, the script that `profsim repro` prints is run."""
    runs: Callable[[Json], bool] = lambda _: True
    """Whether `run` is for this scenario, where a host has several kinds."""
    imports: tuple[str, ...] = ()
    """What `run` needs beside PyTorch. It is imported once, before any fork."""
    policy: str = "upstream"
    share: int = 0
    """Its weight when no host is named. With none, it is drawn only by name."""


@functools.cache
def job_kinds() -> dict[str, list[JobKind]]:
    hosts = [module.name for module in pkgutil.iter_modules(__path__)]
    return {host: importlib.import_module(f"{__name__}.{host}").JOB_KINDS for host in hosts}


def host_of(scenario: Json) -> str:
    return str(scenario.get("host")).strip().lower()


def kind_that_runs(scenario: Json) -> JobKind | None:
    kinds = job_kinds().get(host_of(scenario), [])
    return next((kind for kind in kinds if kind.run and kind.runs(scenario)), None)
