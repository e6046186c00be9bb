"""`for` and `while`."""

from __future__ import annotations

import ast
from functools import cache
from typing import Callable

from ..flow.signals import Break, Continue, Exhausted, Raise, Return, Signal
from ..machine import Machine
from ..outside.reach import is_profiler
from ..runtime import batches, iteration
from ..runtime.models import Native
from ..values.contents import known_items, outside_bases
from ..values.objects import Bound, Function, Instance, List
from ..values.unknown import Unknown, Value
from . import generators, names


@cache
def _yields(loop: ast.AST) -> bool:
    if isinstance(loop, (ast.FunctionDef, ast.Lambda)):
        return False
    return isinstance(loop, (ast.Yield, ast.YieldFrom)) or any(map(_yields, ast.iter_child_nodes(loop)))


def _is_layer(item: Value) -> bool:
    if isinstance(item, tuple):
        return any(map(_is_layer, item))
    if isinstance(item, Instance):
        return any(path.startswith("torch.nn.") for path in outside_bases(item.cls))
    return isinstance(item, Unknown) and item.kind == "module"


def _is_over_hooks(iterator: Value) -> bool:
    source = getattr(iterator, "slots", {}).get("source")
    is_short = isinstance(source, tuple) or (isinstance(source, List) and len(source.slots) < 20)
    items = known_items(source) if is_short else None
    return any(isinstance(item, (Function, Bound, Native)) or is_profiler(item) for item in items or ())


def _as_pass(m: Machine, node: ast.AST, body: Callable[[], Value]) -> Callable[[], Value]:
    """A loop that yields only feeds the loop that does the work."""
    return body if m.scope.function and _yields(node) else batches.as_pass(m, node, body)


def _draw(m: Machine, node: ast.AST, iterator: Value) -> Value:
    m.node = getattr(node, "iter", node)
    item = iteration.draw(m, iterator)
    # A loop over a model's layers, or over hooks, is part of one batch.
    if m.passes[-1].loop is node and len(m.passes) > 2 and (_is_layer(item) or _is_over_hooks(iterator)):
        m.passes.pop()
    return item


def run_over(m: Machine, node: ast.AST, iterator: Value, body: Callable[[Value], Value]) -> None:
    one_pass = _as_pass(m, node, lambda: body(_draw(m, node, iterator)))
    m.then(lambda: m.run_loop(m.here(node), one_pass), (Exhausted,), lambda signal, _: None)


def _run_body(m: Machine, node: ast.For | ast.While) -> None:
    m.then(lambda: m.run_block(node.body), (Continue,), lambda signal, _: None)


def _run(m: Machine, node: ast.For | ast.While, begin_pass: Callable[[], None]) -> None:
    if m.resuming is not None and not generators.encloses_any(node.body, m.resuming):
        return m.run_block(node.orelse)

    def one_pass() -> None:
        begin_pass()
        _run_body(m, node)

    def passes() -> None:
        if m.resuming is not None:
            _run_body(m, node)
        m.run_loop(m.here(node), _as_pass(m, node, one_pass))

    def after(signal: Signal | None, _: Value) -> None:
        if isinstance(signal, Exhausted):
            m.run_block(node.orelse)

    m.then(passes, (Break, Exhausted), after)
    return None


def run_while(m: Machine, node: ast.While) -> None:
    def begin_pass() -> None:
        answer = m.test(node.test)
        if answer is False:
            raise Exhausted
        if answer is not True:
            m.perhaps(Exhausted(), answer)

    _run(m, node, begin_pass)


def run_for(m: Machine, node: ast.For) -> None:
    scope, made = m.scope, len(m.generators)
    if m.resuming is None:
        source = m.evaluate(node.iter)
        m.node = node.iter
        iterator = iteration.iterate(m, source)
        if scope.function and _yields(node):
            m.write(scope, node, iterator)
    else:
        iterator = scope.slots.get(node)
    # Nothing else holds a generator made in the loop's head, so Python closes it as the loop is left.
    own = [one for one in m.generators[made:] if isinstance(one, generators.Generator)]

    def loop() -> None:
        _run(m, node, lambda: names.assign(m, node.target, _draw(m, node, iterator)))

    def close(signal: Signal | None, _: Value) -> None:
        for generator in own:
            if generator.is_suspended:
                generator.close(m)
        if signal is not None:
            raise signal

    m.then(loop, (Return, Raise) if own else (), close)
