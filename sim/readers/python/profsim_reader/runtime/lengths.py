"""How many items a value has."""

from __future__ import annotations

import ast

from ..machine import Machine
from ..values.affine import is_integer, is_less
from ..values.contents import has_known_keys, known_items
from ..values.objects import LENGTH, Dict, List, Range, is_plain
from ..values.unknown import MISSING, Choice, Unknown, Value
from . import members
from .derive import derive, over


def _range_length(m: Machine, source: Range) -> Value:
    start, stop, step = source.start, source.stop, source.step
    if isinstance(stop, Unknown) and start == 0 and step == 1:
        return stop
    if not (is_integer(start) and is_integer(stop) and isinstance(step, int)):
        return derive(m, start, stop, step)
    span = m.binary(ast.Sub, *((stop, start) if step > 0 else (start, stop)))
    if is_integer(span) and not is_less(0, span):
        return 0
    return m.binary(ast.FloorDiv, m.binary(ast.Add, span, abs(step) - 1), abs(step))


def length(m: Machine, value: Value) -> Value:
    if isinstance(value, (tuple, str, bytes)):
        return len(value)
    if isinstance(value, List):
        return value.slots[LENGTH]
    if isinstance(value, Range):
        return _range_length(m, value)
    if isinstance(value, Dict):
        return len(value.slots) if has_known_keys(value) else derive(m, *value.slots.values())
    if isinstance(value, Choice):
        return over(m, value, lambda option: length(m, option))
    if isinstance(value, Unknown):
        recount = (value.fields or {}).get("__len__")
        count = recount(m) if callable(recount) else value.shape and value.shape[0]
        if is_integer(count):
            return count
        return Unknown(value.cause) if value.cause.is_beyond_limits else m.facts.length(value)
    method = members.special(m, value, "__len__", own_only=True)
    if method is not MISSING:
        return m.invoke(method)
    items = known_items(value)
    return m.facts.length(stand_in(m, value)) if items is None else len(items)


def stand_in(m: Machine, value: Value) -> Unknown:
    """An unknown that has the identity of an object whose behaviour is inherited from outside."""
    result = m.unknown(holds=(value,))
    result.site = getattr(value, "site", None) or result.site
    return result


def sliced_length(m: Machine, count: Value, cut: slice) -> Value:
    if type(count) is int and is_plain((cut.start, cut.stop, cut.step)):
        return length(m, Range(*cut.indices(count)))
    return derive(m, count, cut.start, cut.stop, cut.step)
