"""The items of lists, dicts and sets."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence

from .. import limits
from ..machine import Machine
from ..values import affine
from ..values.affine import Affine
from ..values.contents import known_items, unwrapped
from ..values.lattice import blur, held, join, same
from ..values.objects import LENGTH, REST, Dict, List, Mutable, is_plain
from ..values.unknown import MISSING, Cause, Choice, External, Unknown, Value, loaded
from . import comparisons
from .derive import cause_of, derive, part_of


def new_list(m: Machine, items: Iterable[Value] = ()) -> List:
    result = List()
    result.site = (m.node, m.context)
    result.slots.update(enumerate(items))
    result.slots[LENGTH] = len(result.slots)
    m.steps += len(result.slots) >> 2
    return result


def vague_list(m: Machine, length: Value, item: Value) -> List:
    result = new_list(m)
    result.slots.update({LENGTH: length, REST: item})
    return result


def new_dict(m: Machine, pairs: Iterable[tuple[Value, Value]] = (), kind: type[Dict] = Dict) -> Dict:
    result = kind()
    for key, value in pairs:
        put(m, result, key, value)
    return result


def _mixed(a: Value, b: Value, cause: Cause) -> Value:
    """One value for two items of a container. It never names one object, since it stands for many."""
    if a is MISSING:
        a = b
    if type(a) is tuple and type(b) is tuple and len(a) == len(b):
        return tuple(_mixed(x, y, cause) for x, y in zip(a, b))
    return a if same(a, b) and not held([a]) and not isinstance(a, Affine) else blur(a, b, cause)


def any_item(m: Machine, container: Mutable, cause: Cause) -> Value:
    m.spend(len(container.slots) >> 1)
    result = MISSING
    for key, value in container.slots.items():
        if key is not LENGTH:
            result = _mixed(result, value, cause)
    return Unknown(cause) if result is MISSING else result


def scramble(
    m: Machine, container: Mutable, cause: Cause, added: Value = MISSING, resize: bool = True
) -> None:
    """Forget which item is where."""
    item = any_item(m, container, cause)
    if added is not MISSING or isinstance(container, Dict):
        item = blur(item, item if added is MISSING else added, cause)
    for key in [key for key in container.slots if key is not LENGTH]:
        m.write(container, key, MISSING)
    m.write(container, REST, item)
    if resize and isinstance(container, List):
        m.write(container, LENGTH, Unknown(cause))


def append(m: Machine, target: List, item: Value) -> None:
    length = target.slots[LENGTH]
    if type(length) is int and REST not in target.slots and length < limits.ITEMS:
        m.write(target, length, item)
    else:
        m.write(target, REST, _mixed(target.slots.get(REST, MISSING), item, cause_of(m, length)))
    m.write(target, LENGTH, m.binary(ast.Add, length, 1))


def slot_for(key: Value) -> Value:
    """The slot for a dict's key, or MISSING if the key is not known."""
    key = unwrapped(key)
    if isinstance(key, External) and key.truth:
        return ("external", key.path)
    return key if is_plain(key) or isinstance(key, Mutable) else MISSING


def put(m: Machine, target: Dict, key: Value, value: Value) -> None:
    if slot_for(key) is not MISSING and len(target.slots) < limits.ITEMS:
        m.write(target, slot_for(key), value)
        return
    cause = cause_of(m, key)
    for known, old in list(target.slots.items()):
        if known is not REST and not (isinstance(key, Affine) and isinstance(known, str)):
            m.write(target, known, _mixed(old, value, cause))
    m.spend(len(target.slots))
    rest = target.slots.get(REST, value)
    m.write(target, REST, blur(rest, (value, key) if held([key]) else value, cause))


def look_up(m: Machine, source: Dict, key: Value, absent: Value = MISSING) -> Value:
    if isinstance(key, Affine) and REST not in source.slots:
        key = next((known for known in source.slots if comparisons.equal(m, key, known) is True), REST)
        return source.slots.get(key, absent)
    if slot_for(key) is MISSING:
        values = [*source.slots.values(), *([] if absent is MISSING else [absent])]
        result = values[0] if values else derive(m, key)
        for value in values[1:]:
            result = join(result, value, cause_of(m, key))
        return result
    found = loaded(source.slots.get(slot_for(key), MISSING))
    if isinstance(found, Choice) and MISSING in found.holds and absent is not MISSING:
        return Choice(found.cause, holds=tuple(absent if one is MISSING else one for one in found.holds))
    if found is MISSING and REST in source.slots:
        rest = source.slots[REST]
        return part_of(m, rest if isinstance(rest, Unknown) else blur(rest, absent, Cause(m.here())), key)
    return absent if found is MISSING else found


def replace_items(m: Machine, target: List, items: list[Value]) -> None:
    m.spend(len(target.slots) + len(items))
    for key in list(target.slots):
        m.write(target, key, MISSING)
    for key, item in [*enumerate(items), (LENGTH, len(items))]:
        m.write(target, key, item)


_MOST_PINNED = 16


def item_at(m: Machine, source: List | Sequence[Value], index: Value) -> Value:
    """An item of a list or a tuple, by a position that is in range."""
    if isinstance(source, List):
        items = source
    elif isinstance(index, int):
        return source[index]
    else:
        items = new_list(m, source)
    if isinstance(index, Affine) and REST not in items.slots and len(items.slots) <= _MOST_PINNED:
        index = affine.pin(index)
    if isinstance(index, int):
        return items.slots[index] if index in items.slots else items.slots.get(REST, m.unknown())
    known = known_items(items)
    if known and held(known) and len(known) <= _MOST_PINNED // 2:
        return Choice(cause_of(m, index), holds=tuple(known))
    return any_item(m, items, cause_of(m, index))
