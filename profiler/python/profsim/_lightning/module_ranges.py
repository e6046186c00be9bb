"""A range around each submodule's forward pass, as `PyTorchProfiler` has, but only while a window records."""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

import torch
from profsim._safe.recorder import Recorder
from torch.autograd.profiler import record_function
from torch.nn.modules import module as every_module


def compiled_graph_count() -> int:
    dynamo = sys.modules.get("torch._dynamo.utils")
    return int(dynamo.counters["stats"]["unique_graphs"]) if dynamo else 0


def _is_compiled(module: torch.nn.Module) -> bool:
    return (
        getattr(module, "_compiler_ctx", None) is not None
        or getattr(module, "_compiled_call_impl", None) is not None
        or type(module).__name__ == "OptimizedModule"
    )


@contextlib.contextmanager
def module_ranges(model: torch.nn.Module, recorder: Recorder, graphs_before: int) -> Iterator[None]:
    """Under `torch.compile` there are none: a hook would break the graph, or make it compile again."""
    if compiled_graph_count() > graphs_before or any(map(_is_compiled, model.modules())):
        yield
        return
    names = {
        id(module): f"[pl][module]{type(module).__module__}.{type(module).__name__}: {name}"
        for name, module in model.named_modules()
        if name
    }
    opened: dict[int, list[record_function | None]] = {}
    thread = threading.get_ident()
    is_compiling = torch._dynamo.is_compiling

    def before(module: torch.nn.Module, _: Any) -> None:
        if not is_compiling() and id(module) in names and threading.get_ident() == thread:
            opened.setdefault(id(module), []).append(recorder.open_range(names[id(module)]))

    def after(module: torch.nn.Module, *_: Any) -> None:
        if not is_compiling() and opened.get(id(module)) and threading.get_ident() == thread:
            recorder.close_range(opened[id(module)].pop())

    # Hooks on the modules themselves would go into every copy and pickle of the model.
    with (
        every_module.register_module_forward_pre_hook(before),
        every_module.register_module_forward_hook(after, always_call=True),
    ):
        yield
