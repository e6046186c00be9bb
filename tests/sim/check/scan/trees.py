"""Trees of files to scan with the command that $PROFSIM names."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROFSIM = str(Path(os.environ["PROFSIM"]).resolve())

HEALTHY = """\
import torch
from torch.profiler import profile, schedule, tensorboard_trace_handler

model = torch.nn.Linear(2, 2)
plan = schedule(wait=2, warmup=1, active=3, repeat=1)
with profile(schedule=plan, on_trace_ready=tensorboard_trace_handler("log")) as prof:
    for batch in range(20):
        model(torch.ones(2))
        prof.step()
"""
NEVER_STEPS = HEALTHY.replace("        prof.step()\n", "")
NO_LENGTH = "from elsewhere import loader\n" + HEALTHY.replace("range(20)", "loader")
HANDED_AWAY = "import torch, unread\nwith torch.profiler.profile() as prof:\n    unread.train(prof)\n"
HELPER = """\
import torch.profiler as tp

def make():
    plan = tp.schedule(wait=2, warmup=1, active=3, repeat=1)
    return tp.profile(schedule=plan, on_trace_ready=tp.tensorboard_trace_handler("log"))

def seed():
    pass
"""


def scenario(steps):
    schedule = "{wait: 2, warmup: 1, active: 3, repeat: 1}"
    return (
        f"host: loop\nprofiler:\n  schedule: {schedule}\n  handler: tensorboard\nloop: {{steps: {steps}}}\n"
    )


def notebook(code):
    cell = {"cell_type": "code", "source": code.splitlines(keepends=True), "outputs": [], "metadata": {}}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def codes(job):
    return {finding["code"] for finding in job["findings"]}


def batches(job):
    return [trace["batches"] for trace in job["traces"]]


class Tree(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def command(self, *words, folder=".", **options):
        options = {"capture_output": True, "text": True, "timeout": 300, **options}
        return subprocess.run([*words], cwd=self.root / folder, **options)

    def profsim(self, *words, status=0, **options):
        run = self.command(PROFSIM, *words, **options)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run

    def scan(self, *words, **options):
        return json.loads(self.profsim("scan", "--format", "json", *words, **options).stdout)

    def jobs(self, *words, **options):
        return {job["file"]: job for job in self.scan(*words, **options)["jobs"]}
