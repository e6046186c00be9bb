#!/usr/bin/env python3
"""Compose random Python programs, run them for real, and compare with what `profsim check` reads in them."""

from __future__ import annotations

import argparse
import json
import os
import random
import runpy
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import torch
from batches import Batches
from check_programs import add_checking_options, check_folder
from command import Json, give_up
from probe import Probe
from programs import compose
from runner import observe, workers
from stack import in_words, load_modules, load_stack

TRAINERS = ["lightning.pytorch", "pytorch_lightning", "accelerate", "transformers.trainer"]
PHASES = {"train": "train", "sanity_check": "sanity", "validate": "val", "test": "test", "predict": "predict"}


def mark_batches() -> None:
    """A batch is one outermost call of a module that has parameters."""
    batches, depth = Batches(), 0
    trainers: list[Any] = []
    module_class: Any = torch.nn.Module
    call_module = module_class.__call__

    def run_trainer(run: Any) -> Any:
        def remembered(trainer: Any, *arguments: Any, **options: Any) -> Any:
            trainers.append(trainer)
            return run(trainer, *arguments, **options)

        return remembered

    def mark(module: torch.nn.Module) -> None:
        if depth or next(module.parameters(), None) is None:
            return
        if trainers and trainers[-1].state.stage:
            batches.run(PHASES[trainers[-1].state.stage.value])
        else:
            batches.run("train" if torch.is_grad_enabled() else "val")

    uncompiled_mark = torch.compiler.disable(mark)

    # with_stack's tracer segfaults unless the first parameter is named `self`.
    def marked(self: torch.nn.Module, *arguments: Any, **options: Any) -> Any:
        nonlocal depth
        uncompiled_mark(self)
        depth += 1
        try:
            return call_module(self, *arguments, **options)
        finally:
            depth -= 1

    for package in ("lightning.pytorch", "pytorch_lightning"):
        sys.modules[package].Trainer._run = run_trainer(sys.modules[package].Trainer._run)
    module_class.__call__ = marked


def run_program(path: Path, case: Json, probe: Probe) -> None:
    os.environ.update(case["environment"])
    search_path = [path.parent / entry for entry in case["environment"].get("PYTHONPATH", "").split(":")]
    sys.argv, sys.path[:1] = [str(path), *case["args"]], map(str, [path.parent, *search_path])
    sys.dont_write_bytecode = True
    random.seed(case["file"])
    torch.manual_seed(random.randrange(2**32))
    probe.guard_recorder()
    mark_batches()
    runpy.run_path(str(path), run_name="__main__")


def record_program(folder: Path, seed: int, index: int) -> Json:
    program, own_folder = compose(seed, index), folder / f"{index:04}"
    for name, text in program.files.items():
        (own_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (own_folder / name).write_text(text)
    case = {
        "file": f"{own_folder.name}/train.py",
        "args": program.args,
        "environment": program.environment,
        "set": program.facts,
        "reach": "exact" if program.knowable else "open",
        "plain_batches": program.plain_batches,
        "one_profiler": program.one_profiler,
        "forms": sorted(program.forms),
    }
    observed = observe(partial(run_program, own_folder / "train.py", case))
    return {
        **case,
        "observed": {key: observed[key] for key in observed if key not in ("timeline", "summary")},
    }


def record(folder: Path, options: argparse.Namespace) -> None:
    stack = load_stack()
    load_modules(TRAINERS)
    print(f"{options.programs} programs from seed {options.seed}, on {in_words(stack)}", flush=True)
    with workers(options.jobs) as pool:
        cases = pool.map(partial(record_program, folder, options.seed), range(options.programs))
        lines = [json.dumps({**case, "stack": stack}) for case in cases]
    (folder / "cases.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=100, help="how many to compose (default: 100)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="default: a fresh one")
    parser.add_argument("--out", type=Path, help="keep the programs and their outcomes in this new folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many to run at once")
    add_checking_options(parser, least_answered=0.85)
    options = parser.parse_args()
    if options.programs < 1 or options.jobs < 1:
        parser.error("--programs and --jobs must be 1 or more")
    if options.out and options.out.exists() and any(options.out.iterdir()):
        parser.error(f"--out {options.out} is not empty")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.out or Path(scratch)).resolve()
        record(folder, options)
        exit_code = check_folder(folder, options)
    if exit_code and not options.out:
        print(f"to keep these programs, run again with --seed {options.seed} --out FOLDER")
    return exit_code


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        give_up(str(error))
