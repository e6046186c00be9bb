"""Giving each window a file, in the folder that the program has chosen and through its own handler."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable
from typing import Union

from .effects import called_name, exports_in, handler_only_profiles
from .module import CannotEditError, Module

Function = Union[ast.Lambda, ast.FunctionDef]


def handler_argument(module: Module, nodes: list[ast.AST]) -> ast.expr | None:
    """The `on_trace_ready` of the profiler that these nodes make, or of the only one in the file."""
    for scope in (*nodes, module.tree):
        keywords = [one for one in ast.walk(scope) if isinstance(one, ast.keyword)]
        found = [one.value for one in keywords if one.arg == "on_trace_ready"]
        for table in (one for one in ast.walk(scope) if isinstance(one, ast.Dict)):
            pairs = zip(table.keys, table.values)
            found += [value for key, value in pairs if getattr(key, "value", None) == "on_trace_ready"]
        if len(found) == 1:
            return found[0]
    return None


def _function_named(module: Module, name: str) -> Function | None:
    for node in ast.walk(module.tree):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return node
        is_its_own = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name
        if is_its_own and isinstance(value := getattr(node, "value", None), ast.Lambda):
            return value
    return None


def own_handler(
    module: Module, handler: ast.expr | None, load: Callable[[str], Module]
) -> tuple[Module, Function] | None:
    """The function of the user's that the expression stands for, in this file or in one beside it."""
    if isinstance(handler, ast.Lambda):
        return module, handler
    if isinstance(handler, ast.Call):
        is_partial = called_name(handler) == "partial" and handler.args
        return own_handler(module, handler.args[0] if is_partial else handler.func, load)
    name = str(getattr(handler, "id", getattr(handler, "attr", "")))
    if function := _function_named(module, name):
        inner = [one for one in ast.walk(function) if isinstance(one, (ast.FunctionDef, ast.Lambda))]
        is_factory = any(isinstance(one, ast.Return) and one.value for one in ast.walk(function))
        return module, inner[1] if is_factory and len(inner) > 1 else function
    for node in ast.walk(module.tree):
        for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
            is_member = isinstance(node, ast.ImportFrom) and (alias.asname or alias.name) == name
            owner = ast.unparse(handler.value) if isinstance(handler, ast.Attribute) else None
            if not is_member and (alias.asname or alias.name) != owner:
                continue
            dotted = [getattr(node, "module", None) or "", *([] if is_member else [alias.name])]
            path = os.path.join(os.path.dirname(module.source.path), *".".join(dotted).split(".")) + ".py"
            if os.path.isfile(path) and (
                function := _function_named(load(path), alias.name if is_member else name)
            ):
                return load(path), function
    return None


def require_idle_handler(module: Module, handler: Function) -> None:
    if not handler_only_profiles(handler):
        raise CannotEditError(
            f"it would change when the handler at {module.place(handler)} runs, which does more than profile"
        )


def _written_path(module: Module, export: ast.Call) -> ast.expr:
    """The string that ends an export's path, if nothing else in the file names that file."""
    path = next(iter([*export.args, *(one.value for one in export.keywords)]), export)
    while isinstance(path, ast.BinOp) or (
        isinstance(path, ast.Call) and called_name(path) in ("join", "str")
    ):
        path = path.right if isinstance(path, ast.BinOp) else path.args[-1]
    last = path.values[-1] if isinstance(path, ast.JoinedStr) else path
    name = (
        os.path.basename(last.value) if isinstance(last, ast.Constant) and isinstance(last.value, str) else ""
    )
    texts = [one.value for one in ast.walk(module.tree) if isinstance(one, ast.Constant)]
    if not name or sum(isinstance(text, str) and name in text for text in texts) > 1:
        raise CannotEditError(f"other code may read the file that is written at {module.place(export)}")
    return path


def require_unread_file(module: Module, export: ast.AST) -> None:
    for call in exports_in(module.statement_of(export)):
        _written_path(module, call)


def folder_of(module: Module, exports: list[ast.AST]) -> str:
    """An expression for the folder that these exports write to."""
    calls = [call for export in exports for call in exports_in(module.statement_of(export))]
    if not calls:
        return '"traces"'
    path = _written_path(module, calls[0])
    if not isinstance(path, ast.Constant) or module.parents[path] is not calls[0]:
        raise CannotEditError(
            f"the folder of the export at {module.place(path)} is chosen as the program runs"
        )
    quote = module.code(path)[-1]
    return quote + repr(os.path.dirname(str(path.value)) or ".")[1:-1] + quote


def number_files(module: Module, handler: Function) -> None:
    """Puts the step's number into the name of each trace that the handler writes."""
    exports = [one for one in exports_in(handler) if called_name(one) == "export_chrome_trace"]
    if not exports:
        raise CannotEditError(
            f"the handler at {module.place(handler)} is your own, and a fix does not replace it"
        )
    for export in exports:
        path = _written_path(module, export)
        parts = re.fullmatch(r"""(f?)(["'])([^"'\n]*?)((?:\.[a-z]+)*)\2""", module.code(path))
        if not parts or (not parts[1] and "{" in parts[3]) or not isinstance(export.func, ast.Attribute):
            raise CannotEditError(f"the name of the trace at {module.place(path)} is not a plain string")
        number = f"{{{module.code(export.func.value)}.step_num}}"
        module.replace(path, f"f{parts[2]}{parts[3]}_{number}{parts[4]}{parts[2]}")
