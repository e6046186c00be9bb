"""Whether code does anything but profile, so that a fix may remove it, move it or change when it runs."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from .module import CannotEditError, Module

_EXPORTS = {"export_chrome_trace", "export_stacks", "export_memory_timeline"}
_PROFILERS_OWN = {
    *_EXPORTS,
    *("profile", "schedule", "tensorboard_trace_handler", "start", "stop", "step", "__enter__", "__exit__"),
    *("key_averages", "events", "table", "total_average"),
}
# By the last part of their names. Any other call may do anything.
_HARMLESS = {
    *(
        "abs",
        "bool",
        "dict",
        "float",
        "format",
        "int",
        "len",
        "list",
        "max",
        "min",
        "range",
        "round",
        "sorted",
        "str",
        "sum",
        "tuple",
    ),
    *("Path", "basename", "dirname", "fspath", "join", "getenv", "getpid", "gethostname", "get_rank"),
    *("now", "strftime", "time", "time_ns", "ceil", "floor"),
}
_MESSAGES = {"print", "debug", "info", "warning"}
_FOLDERS_AND_FILES = {"makedirs", "mkdir", "open", "write", "write_text", "exists"}


def called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def _evaluated(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _evaluated(child)


def _is_on(call: ast.Call, profiler: str) -> bool:
    is_torchs = called_name(call) in ("profile", "schedule", "tensorboard_trace_handler")
    is_method = bool(profiler) and ast.unparse(call.func).startswith(profiler + ".")
    return called_name(call) in _PROFILERS_OWN and (is_torchs or is_method)


def has_effects(node: ast.AST, profiler: str = "", allowed: set[str] = _HARMLESS) -> bool:
    for part in _evaluated(node):
        if isinstance(part, (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)):
            return True
        if isinstance(part, ast.Call) and not _is_on(part, profiler) and called_name(part) not in allowed:
            return True
    return False


def only_profiles(statement: ast.stmt, profiler: str) -> bool:
    """A call on the profiler, or a message that shows nothing but its results."""
    if not isinstance(statement, ast.Expr) or has_effects(statement, profiler, _HARMLESS | _MESSAGES):
        return False
    own = [one for one in ast.walk(statement) if isinstance(one, ast.Call) and _is_on(one, profiler)]
    callees = [one.func for one in ast.walk(statement) if isinstance(one, ast.Call)]
    explained = {part for node in (*own, *callees) for part in ast.walk(node)}
    return all(one in explained for one in ast.walk(statement) if isinstance(one, ast.Name))


def exports_in(node: ast.AST) -> list[ast.Call]:
    return [one for one in ast.walk(node) if isinstance(one, ast.Call) and called_name(one) in _EXPORTS]


def handler_only_profiles(handler: ast.Lambda | ast.FunctionDef) -> bool:
    """It may write the profiler's results, and must leave the rest of the program's state alone."""
    parameters = [one.arg for one in handler.args.args if one.arg != "self"]
    profiler = parameters[-1] if parameters else ""
    body: list[ast.AST] = [handler.body] if isinstance(handler, ast.Lambda) else [*handler.body]
    for part in (part for statement in body for part in ast.walk(statement)):
        is_store = isinstance(part, (ast.Attribute, ast.Subscript)) and not isinstance(part.ctx, ast.Load)
        if is_store or isinstance(part, (ast.Global, ast.Nonlocal, ast.Raise)):
            return False
    return not any(has_effects(one, profiler, _HARMLESS | _MESSAGES | _FOLDERS_AND_FILES) for one in body)


def require_unread_progress(module: Module, handler: ast.AST | None) -> None:
    """A fix changes what `step_num` and `current_action` hold, so the job must not act on them."""
    for node in ast.walk(module.tree):
        if not isinstance(node, ast.Attribute) or node.attr not in ("step_num", "current_action"):
            continue
        is_jobs_own = ast.unparse(node.value) in ("self", "args")
        if is_jobs_own or not isinstance(node.ctx, ast.Load) or handler in [*module.ancestors(node)]:
            continue
        statement = module.statement_of(node)
        in_name = any(node in ast.walk(call) for call in exports_in(statement))
        is_message = isinstance(statement, ast.Expr) and not has_effects(statement, "", _HARMLESS | _MESSAGES)
        if not in_name and not is_message:
            raise CannotEditError(f"the program acts on the profiler's {node.attr}, at {module.place(node)}")
