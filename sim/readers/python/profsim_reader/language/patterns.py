"""`match`. Its nodes are named by text, since Python 3.9 has none of them."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..machine import Machine
from ..runtime import comparisons, containers, operators
from ..runtime.comparisons import all_of, any_of
from ..runtime.derive import cause_of, part_of
from ..values.contents import defined, known_items
from ..values.lattice import held
from ..values.objects import Class, Dict, List
from ..values.unknown import MISSING, Truth, Unknown, Value
from . import attributes, expressions, generators, names, subscripts
from .classes import is_instance

_Node = Any


def _capture(m: Machine, name: str | None, value: Value) -> bool:
    if name:
        names.store(m, name, value)
    return True


def _sequence(m: Machine, patterns: list[_Node], subject: Value) -> Truth:
    items = None if isinstance(subject, (str, Dict, Class)) else known_items(subject)
    if items is None and isinstance(subject, (Unknown, List)):
        item = m.unknown(holds=held([subject]))
        return all_of([cause_of(m, subject), *(_matches(m, pattern, item) for pattern in patterns)])
    if items is None:
        return False
    for index, pattern in enumerate(patterns):
        if type(pattern).__name__ == "MatchStar" and len(items) >= len(patterns) - 1:
            end = len(items) - (len(patterns) - index - 1)
            items[index:end] = [containers.new_list(m, items[index:end])]
    return len(items) == len(patterns) and all_of(_matches(m, *pair) for pair in zip(patterns, items))


def _mapping(m: Machine, pattern: _Node, subject: Value) -> Truth:
    if not isinstance(subject, (Dict, Unknown)):
        return False
    answers: list[Truth] = [True if isinstance(subject, Dict) else subject.cause]
    for node, inner in zip(pattern.keys, pattern.patterns):
        key = m.evaluate(node)
        answers.append(operators.contains(m, subject, key))
        if answers[-1] is False:
            return False
        answers.append(_matches(m, inner, subscripts.get_item(m, subject, key)))
    _capture(m, pattern.rest, m.unknown(holds=held([subject])))
    return all_of(answers)


def _class(m: Machine, pattern: _Node, subject: Value) -> Truth:
    cls = m.evaluate(pattern.cls)
    answers = [is_instance(m, subject, cls)]
    if answers[0] is False:
        return False
    fields = list(pattern.kwd_attrs)
    if isinstance(cls, Class):
        order = defined(cls, "__match_args__")
        fields = (
            list(order if isinstance(order, tuple) else cls.fields or ())[: len(pattern.patterns)] + fields
        )
    else:
        answers += [_matches(m, inner, subject) for inner in pattern.patterns]
    inners = [*(pattern.patterns if isinstance(cls, Class) else ()), *pattern.kwd_patterns]
    for name, inner in zip(fields, inners):
        value = part_of(m, subject, name) if type(subject) is Unknown else attributes.find(m, subject, name)
        answers.append(value is not MISSING and _matches(m, inner, value))
    return all_of(answers)


def _matches(m: Machine, pattern: _Node, subject: Value) -> Truth:
    kind = type(pattern).__name__
    if kind == "MatchValue":
        return comparisons.equal(m, subject, m.evaluate(pattern.value))
    if kind == "MatchSingleton":
        return comparisons.identical(m, subject, pattern.value)
    if kind == "MatchOr":
        return any_of(_matches(m, inner, subject) for inner in pattern.patterns)
    if kind == "MatchSequence":
        return _sequence(m, pattern.patterns, subject)
    if kind == "MatchMapping":
        return _mapping(m, pattern, subject)
    if kind == "MatchClass":
        return _class(m, pattern, subject)
    answer = _matches(m, pattern.pattern, subject) if getattr(pattern, "pattern", None) else True
    return answer is not False and _capture(m, pattern.name, subject) and answer


def _run_cases(m: Machine, cases: list[_Node], subject: Value) -> None:
    for index, case in enumerate(cases):
        answer = expressions.settle(m, _matches(m, case.pattern, subject), case.pattern)
        if answer is not False and case.guard:
            answer = all_of([answer, m.test(case.guard)])
        if answer is True:
            m.run_block(case.body)
        elif answer is not False:
            body, rest = case.body, cases[index + 1 :]
            m.fork([partial(m.run_block, body), partial(_run_cases, m, rest, subject)], answer)
        if answer is not False:
            return


def run_match(m: Machine, node: _Node) -> None:
    if m.resuming is None:
        _run_cases(m, node.cases, m.evaluate(node.subject))
        return
    m.run_block(next(c.body for c in node.cases if generators.encloses_any(c.body, m.resuming)))
