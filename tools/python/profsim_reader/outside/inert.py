"""Whether a model's own code can be passed over: it is most of a script, and seldom matters."""

from __future__ import annotations

import ast
from functools import cache

from ..machine import Machine
from ..values.objects import Function, FunctionNode, Instance
from ..words import words
from .reach import is_profiler, mentions, reachable

_ACTIVE_WORDS = words("""
    step start stop profile exit getattr setattr exec eval next set_grad_enabled key_averages step_num
    export_chrome_trace __enter__ __exit__
""")
CHANGING_METHODS = words(
    "append extend insert pop popitem remove clear update setdefault add discard sort reverse"
)


def _changed_object(node: ast.AST) -> ast.AST | None:
    if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
        return node.value
    return node.value if isinstance(node, ast.Attribute) and node.attr in CHANGING_METHODS else None


@cache
def _only_computes(function: FunctionNode) -> bool:
    """It changes nothing but what it has made itself."""
    nodes = list(ast.walk(function))
    made = {
        target.id
        for node in nodes
        if isinstance(node, ast.Assign)
        and not isinstance(node.value, (ast.Name, ast.Attribute, ast.Subscript))
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    for node in nodes:
        changed = _changed_object(node)
        if isinstance(node, (ast.Global, ast.Nonlocal)) or (
            changed and getattr(changed, "id", "") not in made
        ):
            return False
    return not mentions(function) & _ACTIVE_WORDS


def _is_inert(m: Machine, model: Instance) -> bool:
    found = list(reachable(m, [model]))
    functions = [one for one in found if isinstance(one, Function)]
    methods = [one for one in functions if one.scope.owner]
    used = [one for one in functions if not one.scope.owner or one.name in ("forward", "__call__")]
    for function in used:
        used += [one for one in methods if one.name in mentions(function.node) and one not in used]
    may_raise = m.handlers and any(isinstance(node, ast.Raise) for one in used for node in ast.walk(one.node))
    return (
        not any(map(is_profiler, found)) and not may_raise and all(_only_computes(one.node) for one in used)
    )


def is_inert(m: Machine, model: Instance) -> bool:
    parts = [id(value) for name, value in model.slots.items() if name != "training"]
    key = (model, len(m.profilers), len(m.handlers), *parts)
    if key not in m.inert_models:
        m.inert_models[key] = _is_inert(m, model)
    return m.inert_models[key]
