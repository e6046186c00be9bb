"""Run a program under `profsim watch` without paying for PyTorch's import each time.

The command watches a shell that only waits. A fork of this process joins that run and plays the job.
"""

import faulthandler
import json
import os
import runpy
import signal
import subprocess
import sys
import textwrap
import traceback
from dataclasses import dataclass
from pathlib import Path

import torch
from profsim_watch.process import Process
from profsim_watch.startup import mark_seen

ROOT = Path(__file__).resolve().parents[4]
PROFSIM = os.path.abspath(os.environ.get("PROFSIM", ROOT / "build/release/bin/profsim"))

STAND_IN = 'echo "$PROFSIM_WATCH_RUN"; read -r status; exit "$status"'
PRELUDE = """\
import os, signal, sys, torch
from torch.profiler import ProfilerAction, profile, schedule, tensorboard_trace_handler
model, x = torch.nn.Linear(2, 1), torch.ones(1, 2)
def train(): model(x).sum().backward()
def usual(**options): return profile(**{"schedule": schedule(wait=1, warmup=1, active=2, repeat=1), \
"on_trace_ready": tensorboard_trace_handler("traces"), **options})
"""
PRELUDE_LINE_COUNT = PRELUDE.count("\n")

torch.set_num_threads(1)
torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1).step()  # pay its lazy imports before forking


@dataclass
class Run:
    folder: Path
    status: int
    output: str
    captures: list

    @property
    def result(self):
        """The only capture's prediction, which must be what really happened."""
        (capture,) = self.captures
        assert "cannot_tell" not in capture, capture["cannot_tell"]
        assert not capture["differences"], capture["differences"]
        return capture

    @property
    def text(self):
        return (self.folder / "capture/rank0.yaml").read_text()

    @property
    def batches(self):
        return [trace["batches"] for trace in self.result["traces"]]

    @property
    def codes(self):
        return sorted(finding["code"] for finding in self.result["findings"])

    @property
    def why_unknown(self):
        return self.captures[0]["cannot_tell"]["message"]


def play(program, arguments, run_folder):
    sys.argv = [str(program), *arguments]
    sys.path.insert(0, str(program.parent))
    vars(sys).pop("last_value", None)
    mark_seen(run_folder, "python")
    process = Process(run_folder)
    os.register_at_fork(after_in_child=process.begin_again)
    status = 0
    try:
        runpy.run_path(str(program), run_name="__main__")
    except SystemExit as leaving:
        status = int(bool(leaving.code))
    except BaseException as error:
        traceback.print_exc()
        sys.last_value, status = error, 1
    if (stepper := sys.modules.get("profsim._safe.stepper")) is not None:
        stepper._stop_at_exit()
    process.finish()
    sys.stdout.flush()
    os._exit(status)


def watch_program(program, folder, arguments=()):
    words = [PROFSIM, "watch", "--out", "capture", "--format", "json", "--", "sh", "-c", STAND_IN]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, cwd=folder, text=True, **pipes) as command:
        run_folder = command.stdout.readline().strip()
        if (pid := os.fork()) == 0:
            try:
                os.chdir(folder)
                sys.stdout = sys.stderr = open("output.txt", "w", buffering=1)  # noqa: SIM115
                os.dup2(sys.stderr.fileno(), 2)
                faulthandler.disable()
                signal.alarm(120)
                play(Path(program), arguments, run_folder)
            finally:
                os._exit(99)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        report, errors = command.communicate("0\n")
    output = (folder / "output.txt").read_text() + errors
    return Run(folder, status, output, json.loads(report)["captures"])


def watch_source(source, folder, prelude=PRELUDE):
    (folder / "job.py").write_text(prelude + textwrap.dedent(source).lstrip("\n"))
    return watch_program(folder / "job.py", folder)
