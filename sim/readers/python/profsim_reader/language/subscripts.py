"""Reading and writing `x[key]`."""

from __future__ import annotations

import ast

from ..machine import Machine
from ..outside import unseen
from ..runtime import collecting, comparisons, containers, errors, iteration, lengths, members, operators
from ..runtime.derive import cause_of, derive, over
from ..runtime.models import Modelled
from ..values.contents import defined, known_items, type_name, unwrapped
from ..values.objects import LENGTH, REST, Class, Dict, Instance, List, Range, Set, is_plain
from ..values.unknown import MISSING, Cause, Choice, Unknown, Value
from . import classes


def _position(m: Machine, index: Value, length: Value) -> Value:
    if comparisons.ordered(m, ast.Lt, index, 0) is True:
        index = operators.binary(m, ast.Add, index, length)
    if True in (comparisons.ordered(m, ast.GtE, index, length), comparisons.ordered(m, ast.Lt, index, 0)):
        errors.fail(m, "IndexError", "index out of range")
    return index


def _slice(m: Machine, source: Value, cut: slice) -> Value:
    is_known = is_plain((cut.start, cut.stop, cut.step))
    if isinstance(source, Range) and is_known and (whole := source.known()) is not None:
        part = whole[cut]
        return Range(part.start, part.stop, part.step)
    items = known_items(source) if isinstance(source, List) else source
    if is_known and isinstance(items, (list, tuple, str, bytes)):
        return containers.new_list(m, items[cut]) if isinstance(source, List) else items[cut]
    if isinstance(source, (List, tuple)):
        length = lengths.sliced_length(m, lengths.length(m, source), cut)
        return containers.vague_list(
            m, length, containers.any_item(m, collecting.to_list(m, source), cause_of(m, length))
        )
    return derive(m, cut.start, cut.stop, cut.step)


def get_item(m: Machine, source: Value, key: Value) -> Value:
    if isinstance(source, Choice):
        return over(m, source, lambda option: get_item(m, option, key))
    if isinstance(source, Unknown):
        return unseen.subscript(m, source, key)
    if isinstance(source, Dict):
        if source.factory is not None and (containers.slot_for(key) is MISSING or REST in source.slots):
            containers.put(m, source, derive(m, key), m.invoke(source.factory))
            return containers.any_item(m, source, cause_of(m, key))
        found = containers.look_up(m, source, key)
        if found is MISSING and source.factory is not None:
            found = m.invoke(source.factory)
            containers.put(m, source, key, found)
        return errors.fail(m, "KeyError", repr(key)) if found is MISSING else found
    if isinstance(source, Class) and defined(source, "__class_getitem__") is not MISSING:
        return classes.call_hook(m, source, "__class_getitem__", key)
    if isinstance(source, Class):
        named = [member for member in source.members or () if member.slots["name"] == key]
        return named[0] if named else source if source.members is None else derive(m, key)
    if isinstance(source, (Instance, Modelled)):
        method = members.special(m, source, "__getitem__")
        if method is not MISSING:
            return m.invoke(method, key)
        items = known_items(source)
        return m.unknown(holds=(source,)) if items is None else get_item(m, tuple(items), key)
    if not isinstance(source, (List, tuple, str, bytes, Range)):
        errors.fail(m, "TypeError", f"'{type_name(source)}' object is not subscriptable")
    if isinstance(key, slice):
        return _slice(m, source, key)
    index = _position(m, unwrapped(key), lengths.length(m, source))
    return (
        iteration.range_item(m, source, index)
        if isinstance(source, Range)
        else containers.item_at(m, source, index)
    )


def set_item(m: Machine, target: Value, key: Value, value: Value) -> None:
    """MISSING deletes the item."""
    if isinstance(target, Choice):
        over(m, target, lambda option: set_item(m, option, key, value))
    elif isinstance(target, Unknown):
        unseen.store(m, target, key, value)
    elif isinstance(target, Dict) and not isinstance(target, Set):
        if value is MISSING and containers.slot_for(key) is MISSING:
            containers.scramble(m, target, cause_of(m, key))
        else:
            containers.put(m, target, key, value)
    elif isinstance(target, List):
        items = known_items(target)
        if items is not None and value is MISSING and isinstance(key, int):
            _position(m, key, len(items))
            del items[key]
            containers.replace_items(m, target, items)
        elif isinstance(key, slice) or value is MISSING:
            containers.scramble(m, target, Cause(m.here()), value)
        elif isinstance(index := _position(m, key, target.slots[LENGTH]), int) and items is not None:
            m.write(target, index, value)
        else:
            containers.scramble(m, target, cause_of(m, index), value, resize=False)
    else:
        method = members.special(m, target, "__delitem__" if value is MISSING else "__setitem__")
        if method is not MISSING:
            m.invoke(method, *([key] if value is MISSING else [key, value]))
