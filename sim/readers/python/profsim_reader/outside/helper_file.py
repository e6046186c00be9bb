"""A file whose profiler is made by code that the file itself never calls."""

from __future__ import annotations

import ast

from ..flow.events import Call, Doubt, walk
from ..flow.signals import Raise
from ..language import attributes, calls, cleanup, iteration
from ..machine import Machine
from ..values.objects import Arguments, Class, Decorated, Function, Iterator
from ..values.unknown import MISSING, Cause, Value
from .reach import is_profiler, mentions, reachable
from .sites import profiler_sites

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def _closure(definitions: dict[str, ast.stmt], words: set[str]) -> set[str]:
    """The definitions that these words lead to."""
    found: set[str] = set()
    while news := (words & definitions.keys()) - found:
        found |= news
        words = {word for name in news for word in mentions(definitions[name])}
    return found


def _with_unknowns(m: Machine, callee: Value) -> Value:
    arguments = Arguments(m.here(), [])
    arguments.more_named = m.unknown(library="")
    return m.then(lambda: calls.call(m, callee, arguments), (Raise,), lambda _, value: value)


def _drive(m: Machine, value: Value) -> None:
    """Use a function or a class in every way that a caller might."""
    result = _with_unknowns(m, value)
    if isinstance(value, Class):
        for name, member in value.slots.items():
            if name != "__init__" and isinstance(member, (Function, Decorated)) and result is not None:
                _with_unknowns(m, attributes.get(m, result, name))
    elif isinstance(result, Iterator) or "generator" in getattr(result, "slots", ()):

        def run() -> None:
            if isinstance(result, Iterator):
                iteration.for_each(m, result, lambda _: None)
            else:
                cleanup.enter(m, result)
                m.doubt("what the block under the context manager at {here} does is not known")
                cleanup.leave(m, result, None)

        m.then(run, (Raise,), lambda *_: None)
    is_kept = any(map(is_profiler, reachable(m, [result, *m.scope.slots.values()], through_code=False)))
    if (
        is_kept
        or isinstance(value, Class)
        or callable(getattr(result, "model", None))
        or isinstance(result, Function)
    ):
        m.doubt("what the callers of {here} do with its profiler is not known")


def read_uncalled(m: Machine) -> None:
    source = m.request.source
    sites = set(profiler_sites(source))
    definitions = {node.name: node for node in source.tree.body if isinstance(node, _DEFINITIONS)}
    if not sites:
        return
    makers = {name for name, node in definitions.items() if sites & set(ast.walk(node))}
    running = {
        word for node in source.tree.body if not isinstance(node, _DEFINITIONS) for word in mentions(node)
    }
    running |= {name for name, node in definitions.items() if node in m.entered}
    if makers & _closure(dict(definitions), running) or not makers:
        return
    leads = {name: _closure(dict(definitions), {name}) for name in definitions}
    users = [name for name in definitions if leads[name] & makers]
    roots = [name for name in users if not any(name in leads[other] for other in users if other != name)]
    first = len(m.events)
    for name in roots or users:
        m.node = definitions[name]
        subject = f"nothing in this file calls `{name}` ({{here}}); check the script that does"
        m.events.append(Doubt(Cause(m.here(), subject), []))
        if m.scope.slots.get(name, MISSING) is not MISSING:
            _drive(m, m.scope.slots[name])
    if not any(isinstance(event, Call) for event in walk(m.events[first:])):
        m.doubt("nothing in this file calls the code that makes its profiler")
