"""Checks that hold a loop's counter against a bound.

Other checks in a loop are assumed to pass. These fail in any loop that is long enough, so they may not be.
"""

from __future__ import annotations

import ast
from functools import cache, partial
from typing import Callable

from ..flow.signals import Raise
from ..machine import Machine
from ..source import Source
from ..values.affine import is_integer

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


@cache
def _counters(source: Source) -> frozenset[str]:
    nodes = source.nodes
    targets = [node.target for node in nodes if isinstance(node, (ast.For, ast.AugAssign))]
    parts = [part for target in targets for part in getattr(target, "elts", [target])]
    return frozenset(ast.unparse(part) for part in parts if isinstance(part, (ast.Name, ast.Attribute)))


def _terms(node: ast.expr) -> list[ast.expr]:
    """The variables of a sum or a product."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub, ast.Mult)):
        return _terms(node.left) + _terms(node.right)
    return [node] if isinstance(node, (ast.Name, ast.Attribute)) else []


@cache
def _compared_counters(source: Source, test: ast.expr) -> tuple[ast.expr, ...]:
    """Only those that are compared with something other than a literal, which would be decided."""
    if isinstance(test, ast.UnaryOp):
        return _compared_counters(source, test.operand)
    if isinstance(test, ast.BoolOp):
        return tuple(one for value in test.values for one in _compared_counters(source, value))
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], _ORDERINGS):
        return ()
    sides = [side for side in (test.left, *test.comparators) if not isinstance(side, ast.Constant)]
    terms = [term for side in sides for term in _terms(side)] if len(sides) > 1 else []
    return tuple(term for term in terms if ast.unparse(term) in _counters(source))


def limits_passes(m: Machine, test: ast.expr) -> bool:
    if len(m.passes) < 2 or m.inside_model:
        return False
    return any(
        is_integer(m.try_out(partial(m.evaluate, counter)).value)
        for counter in _compared_counters(m.scope.source, test)
    )


def unassumed(arm: Callable[[], None]) -> None:
    try:
        arm()
    except Raise as signal:
        signal.is_fatal = False
        raise
