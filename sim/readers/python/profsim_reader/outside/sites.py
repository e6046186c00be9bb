"""Where a file's text makes a profiler, whether or not that code runs."""

from __future__ import annotations

import ast
from functools import cache

from ..libraries import may_profile
from ..source import Source

_CLASSES = ("PyTorchProfiler", "ScheduledProfiler", "ProfilerCallback", "ProfileKwargs")
_VALUE_PARTS = ("value", "body", "orelse")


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
    if getattr(call.func, "id", getattr(call.func, "attr", "")).endswith("Trainer"):
        return any(keyword.arg == "profiler" for keyword in call.keywords)
    return _is_maker(call.func, paths)


def _is_maker(node: ast.AST, paths: dict[str, str]) -> bool:
    if not isinstance(node, (ast.Name, ast.Attribute)) or not isinstance(node.ctx, ast.Load):
        return False
    name = node.id if isinstance(node, ast.Name) else node.attr
    if paths.get(name, name).rpartition(".")[2] not in ("profile", *_CLASSES):
        return False
    first, dot, rest = ast.unparse(node).partition(".")
    path = paths.get(first, first) + dot + rest
    return path.endswith(_CLASSES) or path.startswith(("torch.", "profsim.")) or "accelerator" in path


@cache
def profiler_sites(source: Source) -> tuple[ast.Call, ...]:
    if "rofile" not in source.text:
        return ()
    paths = _imported_paths(source.tree)
    calls = [node for node in ast.walk(source.tree) if isinstance(node, ast.Call) and _is_site(node, paths)]
    return tuple(sorted(calls, key=lambda call: call.lineno))


def makes_profiler(source: Source) -> set[ast.AST]:
    """The calls that make a profiler, and the places that derive from its class or hand it on."""
    if "rofile" not in source.text:
        return set()
    paths = _imported_paths(source.tree)
    found: set[ast.AST] = set()
    for node in ast.walk(source.tree):
        if isinstance(node, ast.Call):
            is_test = getattr(node.func, "id", "") in ("isinstance", "issubclass")
            named = [] if is_test else node.args
            if _is_site(node, paths) or any(_is_maker(one, paths) for one in named):
                found.add(node)
        elif isinstance(node, (ast.ClassDef, ast.Assign, ast.IfExp)):
            named = getattr(node, "bases", []) + [getattr(node, part, None) for part in _VALUE_PARTS]
            if any(_is_maker(one, paths) for one in named):
                found.add(node)
    return found


def _is_profiling_import(node: ast.AST) -> bool:
    if not isinstance(node, (ast.Import, ast.ImportFrom)):
        return False
    module = getattr(node, "module", None)
    paths = [f"{module}.{alias.name}" if module else alias.name for alias in node.names]
    return any("prof" in path.lower() and may_profile(path.partition(".")[0]) for path in paths)


def profiler_mentions(source: Source) -> list[ast.AST]:
    """Where a profiler's class is named without a call, or a module named for profiling is imported."""
    if "prof" not in source.text.lower():
        return []
    paths = _imported_paths(source.tree)
    nodes = list(ast.walk(source.tree))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return [
        node
        for node in nodes
        if _is_profiling_import(node)
        or (node not in called and _is_maker(node, paths) and getattr(node, "id", "") not in variables)
    ]
