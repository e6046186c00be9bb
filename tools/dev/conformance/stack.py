"""The installed packages: loading them once, and their versions."""

from __future__ import annotations

import contextlib
import importlib
import logging
import re
import sys
from collections.abc import Iterable

import torch
from command import Json, give_up
from trainers import host_of


def release(version: str) -> str:
    return ".".join(re.findall(r"\d+", version)[:3])


def load_stack() -> Json:
    """Import all that a script will, so that no child pays for it, and return the versions."""
    stack = {"torch": release(torch.__version__)}
    for package in ("lightning.pytorch", "pytorch_lightning"):
        try:
            stack["lightning"] = release(importlib.import_module(package).__version__)
            break
        except ImportError:
            continue
    if not torch.autograd.kineto_available():
        print(
            "this PyTorch build has no Kineto, so it ignores schedules and writes no trace", file=sys.stderr
        )
    with contextlib.suppress(ImportError):
        importlib.import_module("profsim.torch")
        importlib.import_module("profsim.lightning")
    torch.set_num_threads(1)
    logging.disable(logging.CRITICAL)
    torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1).step()
    return stack


def load_modules(names: Iterable[str]) -> None:
    for name in names:
        try:
            importlib.import_module(name)
        except ImportError as error:
            give_up(f"a job needs {name}, which {sys.executable} cannot import: {error}", 3)


def on_stack(scenario: Json, stack: Json) -> Json:
    """The scenario, with the installed versions in place of its own. A replayed host keeps its release."""
    own = scenario.get("stack") or {}
    versions = {package: own[package] for package in own if package not in ("torch", "lightning")}
    versions["torch"] = stack["torch"]
    if host_of(scenario) == "lightning":
        if "lightning" not in stack:
            give_up(f"a scenario needs Lightning, which {sys.executable} cannot import", 3)
        versions["lightning"] = stack["lightning"]
    return {**scenario, "stack": versions}


def in_words(stack: Json) -> str:
    return ", ".join(f"{package} {version}" for package, version in stack.items())
