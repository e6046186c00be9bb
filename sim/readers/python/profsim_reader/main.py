"""The reader's end of its talk with the core: one JSON object a line."""

from __future__ import annotations

import gc
import json
import os
import sys
import threading
from functools import cache

from . import source
from .answer import read
from .limits import InputError
from .machine import Request
from .values.unknown import Value

_PACKAGES = {"torch": "torch", "pytorch_lightning": "lightning", "lightning": "lightning",
             "transformers": "transformers", "accelerate": "accelerate"}  # fmt: skip
_STACK_BYTES = 256 << 20
_PYTHON_FRAMES = 12_000


@cache
def installed_versions() -> dict[str, str]:
    versions: dict[str, str] = {}
    for folder in filter(os.path.isdir, sys.path):
        for entry in sorted(os.listdir(folder)):
            name, _, version = entry.removesuffix(".dist-info").partition("-")
            if entry.endswith(".dist-info") and name in _PACKAGES:
                versions.setdefault(_PACKAGES[name], version)
    return versions


def _send(message: Value) -> None:
    print(json.dumps(message), flush=True)


def _ask(question: Value) -> Value:
    version = installed_versions().get(question["host"])
    _send({"ask": {**question, "stack": {question["host"]: version}} if version else question})
    return json.loads(sys.stdin.buffer.readline())


@cache
def _importers_of(word: str) -> list[str]:
    _send({"ask": word})
    paths: list[str] = json.loads(sys.stdin.buffer.readline())
    return paths


def respond(order: dict[str, Value], ask: Value) -> dict[str, Value]:
    try:
        path = order["path"]
        for name, data in order.get("edited", {}).items():
            source.EDITED[os.path.realpath(name)] = bytes.fromhex(data)
        program = source.Source(path, order["text"]) if "text" in order else source.load(path)
        if "edits" in order:
            from .edit.orders import edit

            return edit(program, order)
        request = Request(program, order.get("arguments", []), order.get("facts", {}), ask)
        request.has_siblings = "text" not in order
        return read(request)
    except InputError as error:
        return {"input_error": str(error), "at": error.at}


def main() -> None:
    def work() -> None:
        order = json.loads(sys.stdin.buffer.readline())
        if "survey" in order:
            from .survey import survey

            _send(survey(order["survey"], _importers_of))
        else:
            _send({**respond(order, _ask), "versions": installed_versions()})

    gc.set_threshold(200_000)
    # Each call of the program's takes some tens of the reader's own frames.
    sys.setrecursionlimit(_PYTHON_FRAMES)
    threading.stack_size(_STACK_BYTES)
    worker = threading.Thread(target=work)
    worker.start()
    worker.join()
