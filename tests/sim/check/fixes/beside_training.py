"""Run random faulty programs before and after `--fix`, and require the same training of both:

beside_training.py PROFSIM SEED COUNT

COUNT programs are changed by the fix, and really run. One whose profiler ends it early has no result of its
own, so it is held against a run with the profiler switched off.
"""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import count as count_from
from pathlib import Path
from random import Random
from unittest.mock import MagicMock

import lightning.pytorch as pl
import torch
import torch._dynamo  # each optimizer imports it, so it is loaded once, before the forks
from random_training import random_program

MOST_DRAWS_FOR_EACH = 4


def weights_in(state):
    return {name: value.tolist() for name, value in state.get("state_dict", state).items()}


def switch_profiling_off():
    class Idle(MagicMock):
        def __enter__(self):
            return self

        def __exit__(self, *_):
            return False

        def step(self):
            self.step_num += 1

    torch.profiler.profile = lambda **_: Idle(step_num=0)
    torch.profiler.schedule = MagicMock()
    pl.profilers.PyTorchProfiler = lambda **_: None
    make = pl.Trainer
    pl.Trainer = lambda **options: make(**{**options, "profiler": None})


def training_in(folder, is_profiled=True):
    """What the program trains, in a process of its own. None if it fails."""
    for old in ("saved", "out"):
        shutil.rmtree(folder / old, ignore_errors=True)
    if (child := os.fork()) == 0:
        status = 1
        try:
            os.chdir(folder)
            sys.path.insert(0, str(folder))
            for stream in (1, 2):
                os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
            if not is_profiled:
                switch_profiling_off()
            names = runpy.run_path("train.py", run_name="__main__")
            saved = {
                one.name: weights_in(torch.load(one, weights_only=False)) for one in Path("saved").iterdir()
            }
            Path("result").write_text(
                json.dumps([weights_in(names["model"].state_dict()), names["validations"], saved])
            )
            status = 0
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(status)
    return json.loads((folder / "result").read_text()) if os.waitpid(child, 0)[1] == 0 else None


def try_program(profsim, random, root):
    files = random_program(random)
    for folder in (before := root / "before", after := root / "after"):
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
    run = subprocess.run(
        [profsim, "check", "train.py", "--fix", "--format", "json"], cwd=after, capture_output=True
    )
    report = json.loads(run.stdout)
    if not report["edit"]["written"]:
        return "not changed"
    own = training_in(before)
    expected, found = own or training_in(before, is_profiled=False), training_in(after)
    assert expected, "it does not run even with no profiler"
    if found is None and own is None and any(one["level"] == "error" for one in report["findings"]):
        return "still fails, as reported"
    assert found, "it fails once it is fixed"
    for name, old, new in zip(("weights", "validation passes", "checkpoints"), expected, found):
        # A handler that ended the job saved nothing in the run with no profiler.
        if own is None and name == "checkpoints":
            new.pop("window.pt", None)
        assert old == new, f"the {name} differ"
    return "same" if own else "same as with no profiler"


def main(profsim, seed, count):
    torch.set_num_threads(1)
    tally, wanted = Counter(), int(count)
    for index in count_from(int(seed)):
        if tally["same"] + tally["same as with no profiler"] + tally["wrong"] == wanted:
            break
        assert sum(tally.values()) < MOST_DRAWS_FOR_EACH * wanted, f"too few programs are fixed: {tally}"
        root = Path(tempfile.mkdtemp(prefix=f"training-{index}-"))
        try:
            tally[try_program(os.path.abspath(profsim), Random(index), root)] += 1
            shutil.rmtree(root)
        except AssertionError as error:
            tally["wrong"] += 1
            print(f"{root}: {error}", flush=True)
    print(dict(tally))
    return 1 if tally["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
