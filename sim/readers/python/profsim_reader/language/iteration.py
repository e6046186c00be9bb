"""Lengths, iterators and unpacking."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import Callable

from .. import limits
from ..flow import batches
from ..flow.signals import Abandon, Exhausted, Raise, Signal
from ..machine import Machine
from ..values.affine import Affine
from ..values.derive import derive, over, part_of
from ..values.objects import LENGTH, REST, Class, Dict, Instance, Iterator, List, Modelled, Range, is_plain
from ..values.unknown import MISSING, Cause, Choice, Unknown, Value
from . import attributes, comparisons, containers, errors, operators, subscripts

_LOADER_WORDS = ("load", "data", "batch", "iter", "dl")


class Indexed(Iterator):
    """Over anything with a length."""

    def __init__(self, m: Machine, source: Value) -> None:
        super().__init__()
        self.slots.update(source=source, index=0)
        self.count = None if isinstance(source, List) else length(m, source)

    def draw(self, m: Machine) -> Value:
        source, index = self.slots["source"], self.slots["index"]
        count = source.slots[LENGTH] if self.count is None else self.count
        has_more = comparisons.ordered(m, ast.Lt, index, count)
        if isinstance(count, Unknown):
            count = _supplied_count(m, source, count)
            has_more = (
                count.cause if isinstance(count, Unknown) else comparisons.ordered(m, ast.Lt, index, count)
            )
        if isinstance(source, Unknown) and source.kind == "loader" and m.passes[-1].loop:
            m.survey.over_loader.add(m.passes[-1].loop)
        if has_more is False:
            raise Exhausted
        if has_more is not True:
            m.passes[-1].is_open_ended = isinstance(source, Range) and getattr(count, "kind", "") != "length"
            m.perhaps(Exhausted(), has_more)
        if has_more is True or not isinstance(source, Unknown):
            m.write(self, "index", operators.binary(m, ast.Add, index, 1))
        if isinstance(source, Range):
            return range_item(m, source, index)
        return (
            unknown_item(m, source) if isinstance(source, Unknown) else subscripts.item_at(m, source, index)
        )


def unknown_item(m: Machine, source: Unknown) -> Value:
    item = part_of(m, source)
    if source.kind in ("loader", "dataset", "data"):
        item.kind, item.cause = "data", Cause(m.here())
        item.present = source.kind != "dataset" and not (source.fields or {}).get("__may_yield_none__")
        item.shape = source.shape[1:] or None if source.kind == "data" and source.shape else None
    return item


def _supplied_count(m: Machine, source: Value, count: Unknown) -> Value:
    """Note that this pass draws from something whose length --set can give."""
    site: Hashable = count.site if count.kind == "length" else getattr(source, "site", None)
    if count.kind != "length" and not isinstance(source, List):
        if count.cause.subject is not None:
            return count
        place = count.cause.place
        fact = m.facts.get(key := m.facts.line_key("passes", place))
        subject = "how many passes the loop makes whose length comes from `{code}` at {here}"
        return fact if type(fact) is int else Unknown(Cause(place, subject, key))
    if count.kind != "length":
        count = count.copy()
        count.site, count.name, count.cause = site, "", Cause(m.here())
        count = m.facts.length(count)
    if isinstance(count, Unknown) and getattr(source, "library", "") != "itertools":
        words = getattr(source, "name", "").lower()
        is_loader = getattr(source, "kind", "") == "loader" or any(word in words for word in _LOADER_WORDS)
        m.passes[-1].drawn[site] = is_loader
    return count


class OwnIterator(Iterator):
    """An instance with __next__, or with only __getitem__."""

    def __init__(self, source: Instance, method: Value, is_indexed: bool) -> None:
        super().__init__()
        self.slots.update(source=source, method=method, index=0)
        self.is_indexed = is_indexed

    def draw(self, m: Machine) -> Value:
        ending = errors.exception_class(m, "IndexError" if self.is_indexed else "StopIteration")
        index = [self.slots["index"]] if self.is_indexed else []
        if index:
            m.write(self, "index", operators.binary(m, ast.Add, index[0], 1))

        def advance() -> Value:
            m.handlers.append((ending, True))
            try:
                return m.invoke(self.slots["method"], *index)
            finally:
                m.handlers.pop()

        def after(signal: Signal | None, item: Value) -> Value:
            if signal is None:
                return item
            raise Exhausted if errors.catches(ending, signal.value) else signal

        return m.then(advance, (Raise,), after)


def range_item(m: Machine, source: Range, index: Value) -> Value:
    offset = index if source.step == 1 else operators.binary(m, ast.Mult, index, source.step)
    return operators.binary(m, ast.Add, source.start, offset)


def _range_length(m: Machine, source: Range) -> Value:
    start, stop, step = source.start, source.stop, source.step
    if isinstance(stop, Unknown) and start == 0 and step == 1:
        return stop
    if not (operators.is_integer(start) and operators.is_integer(stop) and isinstance(step, int)):
        return derive(m, start, stop, step)
    span = operators.binary(m, ast.Sub, *((stop, start) if step > 0 else (start, stop)))
    if comparisons.ordered(m, ast.LtE, span, 0):
        return 0
    return operators.binary(m, ast.FloorDiv, operators.binary(m, ast.Add, span, abs(step) - 1), abs(step))


def has_known_keys(source: Dict) -> bool:
    return REST not in source.slots and not any(
        isinstance(value, Choice) and MISSING in value.holds for value in source.slots.values()
    )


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
        count = recount(m) if recount else value.shape and value.shape[0]
        if operators.is_integer(count):
            return count
        return Unknown(value.cause) if value.cause.is_beyond_limits else m.facts.length(value)
    method = attributes.special(m, value, "__len__", own_only=True)
    if method is not MISSING:
        return m.invoke(method)
    items = known_items(value)
    return m.facts.length(stand_in(m, value)) if items is None else len(items)


def stand_in(m: Machine, value: Value) -> Unknown:
    """An unknown that has the identity of an object whose behaviour is inherited from outside."""
    result = m.unknown(holds=(value,))
    result.site = getattr(value, "site", None) or result.site
    return result


def known_items(value: Value) -> list[Value] | None:
    """The items, where listing them runs no code."""
    if isinstance(value, (tuple, str)):
        return list(value)
    if isinstance(value, List):
        count = value.slots[LENGTH]
        is_whole = type(count) is int and count < len(value.slots) and REST not in value.slots
        return [value.slots[index] for index in range(count)] if is_whole else None
    if isinstance(value, Dict):
        return list(value.slots) if has_known_keys(value) else None
    if isinstance(value, Range) and is_plain((value.start, value.stop, value.step)):
        items = range(value.start, value.stop, value.step)[: limits.ITEMS + 1]
        return list(items) if len(items) <= limits.ITEMS else None
    if isinstance(value, Instance) and value.cls.is_tuple:
        return [value.slots[name] for name in value.cls.fields or ()]
    return list(value.members) if isinstance(value, Class) and value.members is not None else None


def iterate(m: Machine, value: Value) -> Value:
    if isinstance(value, Iterator):
        return value
    if isinstance(value, Choice):
        return over(m, value, lambda option: iterate(m, option))
    if isinstance(value, (List, tuple, str, bytes, Range, Unknown)):
        if getattr(value, "kind", "") == "stale" and m.skipping:
            raise Abandon
        return Indexed(m, value)
    if isinstance(value, Instance):
        method = attributes.special(m, value, "__iter__", own_only=True)
        source = value if method is MISSING else m.invoke(method)
        if not isinstance(source, Instance):
            return iterate(m, source)
        for name in ("__next__", "__getitem__"):
            method = attributes.special(m, source, name, own_only=True)
            if method is not MISSING:
                return OwnIterator(source, method, is_indexed=name == "__getitem__")
    elif isinstance(value, Modelled) and (method := value.attribute(m, "__iter__")) is not MISSING:
        return m.invoke(method)
    elif is_plain(value) or isinstance(value, Affine):
        errors.fail(m, "TypeError", f"'{attributes.type_name(value)}' object is not iterable")
    items = known_items(value)
    return Indexed(m, stand_in(m, value) if items is None else tuple(items))


def draw(m: Machine, iterator: Value) -> Value:
    if isinstance(iterator, Choice):
        return over(m, iterator, lambda option: draw(m, option))
    if isinstance(iterator, Unknown) and iterator.holds:
        if m.skipping:
            raise Abandon
        for inner in iterator.holds:
            if isinstance(inner, Iterator):
                m.fork([lambda inner=inner: inner.draw(m), lambda: None], iterator.cause)  # type: ignore[misc]
    if isinstance(iterator, Instance):
        method = attributes.special(m, iterator, "__next__", own_only=True)
        if method is not MISSING:
            return OwnIterator(iterator, method, is_indexed=False).draw(m)
    if isinstance(iterator, Unknown):
        m.perhaps(Exhausted(), Cause(m.here()) if iterator.name else iterator.cause)
        return part_of(m, iterator)
    return iterate(m, iterator).draw(m)


def next_item(m: Machine, iterator: Value, default: Value = MISSING) -> Value:
    def after(signal: Signal | None, item: Value) -> Value:
        if signal is not None and default is MISSING:
            errors.throw(m, errors.new_exception(m, "StopIteration"))
        return item if signal is None else default

    return m.then(lambda: draw(m, iterator), (Exhausted,), after)


def for_each(m: Machine, iterable: Value, action: Callable[[Value], Value]) -> None:
    iterator = iterate(m, iterable)
    node = m.node

    def one_pass() -> None:
        m.node = node
        action(draw(m, iterator))

    m.then(
        lambda: m.run_loop(m.here(node), batches.as_pass(m, node, one_pass)),
        (Exhausted,),
        lambda signal, _: None,
    )


def all_items(m: Machine, iterable: Value) -> list[Value] | None:
    items = known_items(iterable)
    return known_items(containers.to_list(m, iterable)) if items is None else items


def unpack(m: Machine, value: Value, count: int) -> list[Value]:
    if isinstance(value, Choice):
        return unpack(m, over(m, value, lambda option: tuple(unpack(m, option, count))), count)
    if isinstance(value, Unknown):
        if value.kind == "data":
            return [unknown_item(m, value) for _ in range(count)]
        anonymous = value.copy()
        if value.name:
            anonymous.name, anonymous.cause = "", Cause(m.here())
        return [part_of(m, anonymous, index) for index in range(count)]
    source = value if isinstance(value, (tuple, List)) else containers.to_list(m, value)
    items = known_items(source)
    if items is None:
        return [subscripts.item_at(m, source, index) for index in range(count)]
    if len(items) != count:
        errors.fail(m, "ValueError", f"expected {count} values to unpack, and got {len(items)}")
    return items
