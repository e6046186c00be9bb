"""Making lists and dicts out of anything that can be iterated, and unpacking it."""

from __future__ import annotations

import ast

from .. import limits
from ..machine import Machine
from ..values.contents import known_items
from ..values.lattice import blur, held
from ..values.objects import LENGTH, REST, Dict, Instance, List, Mutable, Range
from ..values.unknown import MISSING, Cause, Choice, Unknown, Value, expect
from . import containers, errors, iteration, lengths
from .derive import cause_of, derive, over, part_of
from .iteration import Iterator
from .models import Modelled


def extend(m: Machine, target: List, source: Value) -> None:
    if isinstance(source, (List, Range)) and known_items(source) is None:
        count = lengths.length(m, source)
        cause = cause_of(m, count)
        item = containers.any_item(m, source, cause) if isinstance(source, List) else Unknown(cause)
        m.write(target, REST, containers._mixed(target.slots.get(REST, MISSING), item, cause))
        m.write(target, LENGTH, m.binary(ast.Add, target.slots[LENGTH], count))
        return
    items = known_items(source)
    if items is None:
        iteration.for_each(m, source, lambda item: containers.append(m, target, item))
        return
    m.spend(len(items))
    for item in items:
        containers.append(m, target, item)


def to_list(m: Machine, source: Value) -> List:
    if isinstance(source, Unknown) and not isinstance(source, Choice):
        result = containers.vague_list(m, lengths.length(m, source), part_of(m, source))
        result.site = source.site
        return result
    result = containers.new_list(m)
    extend(m, result, source)
    return result


def update(m: Machine, target: Dict, source: Value) -> None:
    if isinstance(source, Dict):
        if REST in source.slots:
            update(m, target, derive(m, source.slots[REST]))
        for key, value in list(source.slots.items()):
            m.write(target, key, value)
    elif isinstance(source, Choice):
        over(m, source, lambda option: update(m, target, option))
    elif isinstance(source, (Unknown, Instance, Modelled)) and not isinstance(source, Iterator):
        whole = source if isinstance(source, Unknown) else m.unknown(holds=(source,))
        for key, old in list(target.slots.items()):
            new = part_of(m, whole, key)
            m.write(target, key, blur(new, old, whole.cause) if held([old]) else new)
        m.write(target, REST, whole)
    else:
        iteration.for_each(m, source, lambda pair: containers.put(m, target, *unpack(m, pair, 2)))


def combine(m: Machine, op: type, left: Value, right: Value) -> Value:
    if op is ast.Add and (isinstance(left, List) or isinstance(right, List)):
        result = to_list(m, left)
        extend(m, result, right)
        return result
    if op is ast.Mult:
        source, count = (left, right) if isinstance(left, List) else (right, left)
        items = known_items(source)
        if items is not None and isinstance(count, int) and len(items) * count <= limits.ITEMS:
            return containers.new_list(m, items * count)
        length = m.binary(op, lengths.length(m, source), count)
        return containers.vague_list(
            m, length, containers.any_item(m, expect(source, Mutable), Cause(m.here()))
        )
    if op is ast.BitOr and isinstance(left, Dict):
        merged = type(left)()
        update(m, merged, left)
        update(m, merged, right)
        return merged
    return MISSING


def all_items(m: Machine, iterable: Value) -> list[Value] | None:
    items = known_items(iterable)
    return known_items(to_list(m, iterable)) if items is None else items


def unpack(m: Machine, value: Value, count: int) -> list[Value]:
    if isinstance(value, Choice):
        return unpack(m, over(m, value, lambda option: tuple(unpack(m, option, count))), count)
    if isinstance(value, Unknown):
        if value.kind == "data":
            return [iteration.unknown_item(m, value) for _ in range(count)]
        anonymous = value.copy()
        if value.name:
            anonymous.name, anonymous.cause = "", Cause(m.here())
        return [part_of(m, anonymous, index) for index in range(count)]
    source = value if isinstance(value, (tuple, List)) else to_list(m, value)
    items = known_items(source)
    if items is None:
        return [containers.item_at(m, source, index) for index in range(count)]
    if len(items) != count:
        errors.fail(m, "ValueError", f"expected {count} values to unpack, and got {len(items)}")
    return items
