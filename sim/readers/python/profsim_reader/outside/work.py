"""Telling a model's call, and other work, from logging and bookkeeping."""

from __future__ import annotations

import ast
import re

from .. import packages
from ..flow.passes import COMPUTATION, PREPARATION, TRAINING
from ..machine import Machine
from ..runtime import batches
from ..values.objects import Arguments
from ..values.unknown import Unknown, Value
from . import handing

_MODEL_NAME = re.compile(r"(?i)(.*_)?(model|net|network|unet)(_engine|_ddp)?")
_TRAINING = re.compile(r"(?i)backward|forward|generate|predict|infer|train_|_step|fit$")
_BOOKKEEPING = re.compile(
    r"(?i)log|print|write|info|debug|warn|close|flush|save|synchronize|barrier|sleep|^add_|^set_|^item$|"
    r"^step$|zero_grad|^update$|^table$|record|range_p|empty_cache|memory|^is_|^get_"
)


def is_model_name(name: str) -> bool:
    return _MODEL_NAME.fullmatch(name) is not None and not name.startswith(
        ("get_", "load_", "save_", "unwrap")
    )


def is_model(m: Machine, callee: Unknown) -> bool:
    if callee.kind in ("module", "function"):
        return callee.kind == "module"
    function = getattr(m.node, "func", None)
    return isinstance(function, ast.Name) and is_model_name(function.id)


def run_model(m: Machine, model: Unknown, arguments: Arguments) -> Value:
    m.outside.call_count += 1
    handing.hand_to_library(m, arguments.values())
    batches.model_called(m, model, arguments.get(0))
    return m.unknown("data", "torch")


def note_call(m: Machine, library: str, name: str) -> None:
    if _TRAINING.search(name):
        batches.maybe_work(m, TRAINING)
    elif not _BOOKKEEPING.search(name) and not packages.is_standard(library):
        batches.maybe_work(m, COMPUTATION)
    elif name == "sleep" or not packages.is_standard(library):
        batches.maybe_work(m, PREPARATION)
