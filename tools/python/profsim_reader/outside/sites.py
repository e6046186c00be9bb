"""Where a file's text makes a profiler, whether or not that code runs."""

from __future__ import annotations

import ast
from functools import cache

from ..source import Source

_CLASSES = ("PyTorchProfiler", "ScheduledProfiler", "ProfilerCallback", "ProfileKwargs")


def _imported_paths(tree: ast.Module) -> dict[str, str]:
    paths = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            paths.update({alias.asname: alias.name for alias in node.names if alias.asname})
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                name = "profile" if alias.name == "*" and "profiler" in (node.module or "") else alias.name
                paths[alias.asname or name] = f"{node.module}.{name}"
    return paths


def _is_site(call: ast.Call, paths: dict[str, str]) -> bool:
    if not isinstance(call.func, (ast.Name, ast.Attribute)):
        return False
    name = call.func.id if isinstance(call.func, ast.Name) else call.func.attr
    if name.endswith("Trainer"):
        return any(keyword.arg == "profiler" for keyword in call.keywords)
    if paths.get(name, name).rpartition(".")[2] not in ("profile", *_CLASSES):
        return False
    first, dot, rest = ast.unparse(call.func).partition(".")
    path = paths.get(first, first) + dot + rest
    return path.endswith(_CLASSES) or path.startswith(("torch.", "profsim.")) or "accelerator" in path


@cache
def profiler_sites(source: Source) -> tuple[ast.Call, ...]:
    if "rofile" not in source.text:
        return ()
    paths = _imported_paths(source.tree)
    calls = [node for node in ast.walk(source.tree) if isinstance(node, ast.Call) and _is_site(node, paths)]
    return tuple(sorted(calls, key=lambda call: call.lineno))
