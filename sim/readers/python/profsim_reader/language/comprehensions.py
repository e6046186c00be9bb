"""Comprehensions and generator expressions."""

from __future__ import annotations

import ast
from functools import cache

from ..machine import Machine
from ..runtime import containers, iteration
from ..values.objects import Dict, Function, List, Scope, Set
from ..values.unknown import Value
from . import generators, looping, names

_SOURCE = ".0"


def _inner_scope(m: Machine) -> Scope:
    scope = Scope(m.scope.source, m.scope, m.scope.function)
    scope.is_comprehension, scope.context = True, m.context
    return scope


def eager(m: Machine, node: ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
    first = m.evaluate(node.generators[0].iter)
    m.node = node
    result: List | Dict = containers.new_list(m)
    if not isinstance(node, ast.ListComp):
        result = Set() if isinstance(node, ast.SetComp) else Dict()

    def collect() -> None:
        if isinstance(node, ast.DictComp):
            key, value = m.evaluate(node.key), m.evaluate(node.value)
        else:
            key, value = m.evaluate(node.elt), True
        if isinstance(result, List):
            containers.append(m, result, key)
        else:
            containers.put(m, result, key, value)

    def keep(depth: int, conditions: list[ast.expr]) -> None:
        answer = m.test(conditions[0]) if conditions else True
        if not conditions:
            clause(depth + 1)
        elif answer is True:
            keep(depth, conditions[1:])
        elif not isinstance(answer, bool):
            m.fork([lambda: keep(depth, conditions[1:]), lambda: None], answer)

    def clause(depth: int) -> None:
        if depth == len(node.generators):
            return collect()
        loop = node.generators[depth]
        source = m.evaluate(loop.iter) if depth else first

        def body(item: Value) -> None:
            names.assign(m, loop.target, item)
            keep(depth, loop.ifs)

        m.node = loop.iter
        return looping.run_over(m, loop.iter, iteration.iterate(m, source), body)

    outer, m.scope = m.scope, _inner_scope(m)
    try:
        clause(0)
    finally:
        m.scope = outer
    return result


@cache
def _as_function(node: ast.GeneratorExp) -> ast.FunctionDef:
    body: ast.stmt = ast.Expr(ast.Yield(node.elt))
    for loop in reversed(node.generators):
        for condition in reversed(loop.ifs):
            body = ast.If(condition, [body], [])
        source = ast.Name(_SOURCE, ast.Load()) if loop is node.generators[0] else loop.iter
        body = ast.For(loop.target, source, [body], [])
    function = ast.parse("def generator(): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body = [body]
    return ast.fix_missing_locations(ast.copy_location(function, node))


def lazy(m: Machine, node: ast.GeneratorExp) -> Value:
    source = m.evaluate(node.generators[0].iter)
    m.node = node
    scope = _inner_scope(m)
    scope.function = function = Function(_as_function(node), m.scope, {})
    scope.slots[_SOURCE] = iteration.iterate(m, source)
    return generators.Generator(m, function, scope)


@cache
def _parsed_at(code: str, call: ast.AST) -> ast.expr:
    tree = ast.parse(code, mode="eval").body
    for node in ast.walk(tree):
        ast.copy_location(node, call)
    return tree


def lazy_with(m: Machine, code: str, **variables: Value) -> Value:
    """Model a library's iterator by a generator expression of the reader's own."""
    outer, m.scope = m.scope, _inner_scope(m)
    m.scope.slots.update(variables)
    try:
        return m.evaluate(_parsed_at(code, m.node))
    finally:
        m.scope = outer
