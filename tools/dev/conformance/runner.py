"""Run a job in a forked child and an empty working folder, so that a crash is an observation too."""

from __future__ import annotations

import json
import multiprocessing
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NoReturn

from command import Json
from outcome import outcome_of
from probe import Probe

LONGEST_RUN_SECONDS = 120

Job = Callable[[Probe], None]


def run_child(job: Job, scratch: Path) -> NoReturn:
    try:
        os.chdir(scratch)
        tempfile.tempdir = str(scratch)
        signal.alarm(LONGEST_RUN_SECONDS)
        with open("output", "w") as output, open("log", "w") as log:
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
            probe = Probe(log)
            probe.run(job)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def observe(job: Job) -> Json:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        sys.stdout.flush()
        child = os.fork()
        if child == 0:
            run_child(job, scratch)
        _, status = os.waitpid(child, 0)
        killer = signal.Signals(os.WTERMSIG(status)).name if os.WIFSIGNALED(status) else None
        facts = [json.loads(line) for line in (scratch / "log").read_text().splitlines()]
        output = (scratch / "output").read_text(errors="replace")
        outcome = outcome_of(facts, output, killer, scratch / "traces")
        if status != 0 and outcome["error"] is None:
            outcome.update(error="unclassified", message=output[-200:])
        return outcome


def workers(count: int) -> ProcessPoolExecutor:
    """They are forked too, and so start with the stack loaded."""
    return ProcessPoolExecutor(count, multiprocessing.get_context("fork"))
