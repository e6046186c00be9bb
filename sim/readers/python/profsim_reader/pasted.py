"""Code as people paste it: fenced in a message, behind prompts, indented, cut short, or with no imports."""

from __future__ import annotations

import ast
import builtins
import os
import re
from typing import NamedTuple

# A line of code, with the number of its line in the paste and how many characters were taken off its start.
Line = tuple[str, int, int]
_FENCE = re.compile(r"\s*(?:```+|~~~+)\s*(\w*)")
_PROMPT = re.compile(r"\s*(>>>|\.\.\.)( |$)")
_ELIDED_ARGUMENT = re.compile(r"(?<=[(,])(\s*)\.\.\.(\s*(?:,|(?=\)))|(?=[ \t]*\n\s*\w+=))")
_USUAL_IMPORTS = {
    **{name: name for name in ("torch", "os", "sys", "time", "math", "itertools", "contextlib", "lightning")},
    **{name: f"torch.profiler.{name}" for name in ("profile", "schedule", "tensorboard_trace_handler")},
    **{name: f"torch.profiler.{name}" for name in ("ProfilerActivity", "ProfilerAction", "record_function")},
    **{name: f"torch.{name}" for name in ("nn", "optim", "profiler", "no_grad")},
    **{name: f"torch.utils.data.{name}" for name in ("DataLoader", "TensorDataset")},
    **{name: f"lightning.{name}" for name in ("Trainer", "PyTorchProfiler", "LightningModule", "Callback")},
    **{name: f"accelerate.{name}" for name in ("Accelerator", "ProfileKwargs")},
    **{name: f"transformers.{name}" for name in ("TrainingArguments", "TrainerCallback")},
    **{"L": "lightning", "pl": "lightning", "F": "torch.nn.functional", "np": "numpy", "tqdm": "tqdm.tqdm"},
    **{"nullcontext": "contextlib.nullcontext", "dist": "torch.distributed", "Path": "pathlib.Path"},
}


class Paste(NamedTuple):
    text: str
    positions: list[tuple[int, int]]
    repairs: list[str]


def parses(text: str) -> bool:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _text(lines: list[Line]) -> str:
    return "\n".join(text for text, _, _ in lines)


def _fenced(lines: list[Line]) -> list[list[Line]]:
    blocks: list[list[Line]] = []
    language = None
    for line in lines:
        if fence := _FENCE.match(line[0]):
            language = fence[1].lower() if language is None else None
            blocks.append([])
        elif language in ("", "py", "python", "python3", "pycon"):
            blocks[-1].append(line)
    return [block for block in blocks if block]


def _repaired(lines: list[Line], repairs: dict[str, None]) -> list[Line]:
    if any(text.lstrip().startswith(">>>") for text, _, _ in lines):
        prompts = [(_PROMPT.match(text), text, number) for text, number, _ in lines]
        lines = [(text[found.end() :], number, found.end()) for found, text, number in prompts if found]
        repairs["the lines behind its prompts are the code"] = None
    code = [text for text, _, _ in lines if text.strip() and not text.lstrip().startswith("#")]
    indents = [text[: len(text) - len(text.lstrip())] for text in code]
    if indent := len(os.path.commonprefix(indents)):
        lines = [
            (text[indent:] if text[:indent].isspace() else text, number, cut + indent)
            for text, number, cut in lines
        ]
        repairs["its leading indent means nothing"] = None
    whole = _ELIDED_ARGUMENT.sub(lambda found: re.sub(r"\S", " ", found[0]), _text(lines))
    if not parses(_text(lines)) and whole != _text(lines):
        lines = [(text, number, cut) for text, (_, number, cut) in zip(whole.split("\n"), lines)]
        repairs["the arguments that `...` stands for do not matter"] = None
    if code and not parses(_text(lines)):
        ended = [*lines, (" " * 80 + "...", lines[-1][1], -80)]
        if parses(_text(ended)):
            repairs["the body that it lacks is one batch"] = None
            return ended
    return lines


def repair(text: str) -> Paste | None:
    """For text that is not Python as it stands. None if it is no paste either."""
    lines = [(line, number, 0) for number, line in enumerate(text.split("\n"), 1)]
    repairs: dict[str, None] = {}
    if blocks := _fenced(lines):
        repairs["its fenced blocks of Python are one program"] = None
    blocks = [_repaired(block, repairs) for block in blocks or [lines]]
    if any(
        "rofile" in _text(block)
        and not parses(_text(block))
        and "(" in _text(block)
        and "Traceback" not in _text(block)
        for block in blocks
    ):
        return None
    lines = [line for block in blocks if parses(_text(block)) for line in block]
    return Paste(_text(lines), [line[1:] for line in lines], list(repairs)) if lines and repairs else None


def free_names(nodes: list[ast.AST]) -> set[str]:
    """Those that the code uses and never defines."""
    used: set[str] = set()
    bound = set(dir(builtins))
    for node in nodes:
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        else:
            bound.add(getattr(node, "name", None) or getattr(node, "arg", None) or "")
    return (
        set()
        if "*" in bound or used & {"exec", "globals"}
        else {name for name in used - bound if name[:2] != "__"}
    )


def is_fragment(nodes: list[ast.AST]) -> bool:
    """In a whole script, one name that is not defined is a bug to report."""
    has_imports = any(isinstance(node, (ast.Import, ast.ImportFrom)) for node in nodes)
    return len(free_names(nodes)) > has_imports


def usual_import(name: str) -> str | None:
    return _USUAL_IMPORTS.get(name)
