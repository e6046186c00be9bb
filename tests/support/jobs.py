"""A small Lightning job, and ways to read what it left behind."""

import gzip
import json
import os
import subprocess
import sys
import sysconfig
from collections import Counter
from pathlib import Path

import lightning.pytorch as pl
import outcome
import torch
from torch.utils.data import DataLoader

SOURCE = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("PROFSIM") or Path(sysconfig.get_path("scripts")) / "profsim"


class Model(pl.LightningModule):
    """Calls `on_batch(name)` in each step, with a name such as "train:3"."""

    def __init__(self, on_batch=None):
        super().__init__()
        self.layer = torch.nn.Linear(2, 1)
        self.counts = Counter()
        self.on_batch = on_batch

    @torch.compiler.disable
    def mark(self, phase):
        name = f"{phase}:{self.counts[phase]}"
        self.counts[phase] += 1
        with torch.profiler.record_function("batch/" + name):
            if self.on_batch:
                self.on_batch(name)

    def training_step(self, batch, batch_idx):
        self.mark("train")
        return self.layer(batch).sum()

    def validation_step(self, batch, batch_idx):
        self.mark("sanity" if self.trainer.sanity_checking else "val")

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01)


class Data(pl.LightningDataModule):
    def train_dataloader(self):
        return loader(20)

    def val_dataloader(self):
        return loader(6)


def loader(batch_count):
    return DataLoader(torch.ones(batch_count, 2))


def trainer(profiler, **options):
    quiet = dict(
        logger=False, enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False
    )
    return pl.Trainer(profiler=profiler, **{"accelerator": "cpu", "max_epochs": 1, **quiet, **options})


def batches_in(folder="traces"):
    """Each trace's spans, with a * after a partial one."""
    traces = outcome.read_traces(Path(folder))
    return [" ".join(trace["batches"]) + ("*" if trace.get("partial") else "") for trace in traces]


def only_trace(folder="traces"):
    (path,) = Path(folder).glob("*.json*")
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def names_by_step(trace):
    """The names of the events that lie inside each ProfilerStep range."""
    events = [event for event in trace["traceEvents"] if event.get("ph") == "X"]
    return {
        step["name"]: [
            each["name"] for each in events if step["ts"] <= each["ts"] <= step["ts"] + step["dur"]
        ]
        for step in events
        if step["name"].startswith("ProfilerStep#")
    }


def profsim_command(*arguments):
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True)


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, timeout=300, **options
    )


def importing_jobs():
    """An environment in which another Python can import this module."""
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(
            [f"{SOURCE}/tests/support", f"{SOURCE}/tools/dev/conformance", *sys.path]
        ),
    }
