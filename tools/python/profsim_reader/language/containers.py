"""Lists, dicts and sets, and subscripts."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from .. import limits
from ..machine import Machine
from ..outside import unseen
from ..values import affine
from ..values.affine import Affine
from ..values.derive import cause_of, derive, over, part_of
from ..values.lattice import blur, held, join, same
from ..values.objects import (
    LENGTH,
    REST,
    Class,
    Dict,
    Instance,
    Iterator,
    List,
    Modelled,
    Mutable,
    Range,
    Set,
    is_plain,
)
from ..values.unknown import MISSING, Cause, Choice, External, Unknown, Value
from . import attributes, calls, comparisons, errors, iteration, operators

_MOST_PINNED = 16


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
    m.write(target, LENGTH, operators.binary(m, ast.Add, length, 1))


def extend(m: Machine, target: List, source: Value) -> None:
    if isinstance(source, (List, Range)) and iteration.known_items(source) is None:
        count = iteration.length(m, source)
        cause = cause_of(m, count)
        item = any_item(m, source, cause) if isinstance(source, List) else Unknown(cause)
        m.write(target, REST, _mixed(target.slots.get(REST, MISSING), item, cause))
        m.write(target, LENGTH, operators.binary(m, ast.Add, target.slots[LENGTH], count))
        return
    items = iteration.known_items(source)
    if items is None:
        iteration.for_each(m, source, lambda item: append(m, target, item))
        return
    m.spend(len(items))
    for item in items:
        append(m, target, item)


def to_list(m: Machine, source: Value) -> List:
    if isinstance(source, Unknown) and not isinstance(source, Choice):
        result = vague_list(m, iteration.length(m, source), part_of(m, source))
        result.site = source.site
        return result
    result = new_list(m)
    extend(m, result, source)
    return result


def _key(key: Value) -> Value:
    """The slot for a dict's key, or MISSING if the key is not known."""
    key = operators.unwrapped(key)
    if isinstance(key, External) and key.truth:
        return ("external", key.path)
    return key if is_plain(key) or isinstance(key, Mutable) else MISSING


def put(m: Machine, target: Dict, key: Value, value: Value) -> None:
    if _key(key) is not MISSING and len(target.slots) < limits.ITEMS:
        m.write(target, _key(key), value)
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
    if _key(key) is MISSING:
        values = [*source.slots.values(), *([] if absent is MISSING else [absent])]
        result = values[0] if values else derive(m, key)
        for value in values[1:]:
            result = join(result, value, cause_of(m, key))
        return result
    found = source.slots.get(_key(key), MISSING)
    if isinstance(found, Choice) and MISSING in found.holds and absent is not MISSING:
        return Choice(found.cause, holds=tuple(absent if one is MISSING else one for one in found.holds))
    if found is MISSING and REST in source.slots:
        rest = source.slots[REST]
        return part_of(m, rest if isinstance(rest, Unknown) else blur(rest, absent, Cause(m.here())), key)
    return absent if found is MISSING else found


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
        iteration.for_each(m, source, lambda pair: put(m, target, *iteration.unpack(m, pair, 2)))


def combine(m: Machine, op: type, left: Value, right: Value) -> Value:
    if op is ast.Add and (isinstance(left, List) or isinstance(right, List)):
        result = to_list(m, left)
        extend(m, result, right)
        return result
    if op is ast.Mult:
        source, count = (left, right) if isinstance(left, List) else (right, left)
        items = iteration.known_items(source)
        if items is not None and isinstance(count, int) and len(items) * count <= limits.ITEMS:
            return new_list(m, items * count)
        length = operators.binary(m, op, iteration.length(m, source), count)
        return vague_list(m, length, any_item(m, source, Cause(m.here())))
    if op is ast.BitOr and isinstance(left, Dict):
        merged = type(left)()
        update(m, merged, left)
        update(m, merged, right)
        return merged
    return MISSING


def _position(m: Machine, index: Value, length: Value) -> Value:
    if comparisons.ordered(m, ast.Lt, index, 0) is True:
        index = operators.binary(m, ast.Add, index, length)
    if True in (comparisons.ordered(m, ast.GtE, index, length), comparisons.ordered(m, ast.Lt, index, 0)):
        errors.fail(m, "IndexError", "index out of range")
    return index


def item_at(m: Machine, source: Value, index: Value) -> Value:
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
    known = iteration.known_items(items)
    if known and held(known) and len(known) <= _MOST_PINNED // 2:
        return Choice(cause_of(m, index), holds=tuple(known))
    return any_item(m, items, cause_of(m, index))


def sliced_length(m: Machine, length: Value, cut: slice) -> Value:
    if type(length) is int and is_plain((cut.start, cut.stop, cut.step)):
        return iteration.length(m, Range(*cut.indices(length)))
    return derive(m, length, cut.start, cut.stop, cut.step)


def _slice(m: Machine, source: Value, cut: slice) -> Value:
    is_known = is_plain((cut.start, cut.stop, cut.step))
    if isinstance(source, Range) and is_known and is_plain((source.start, source.stop, source.step)):
        part = range(source.start, source.stop, source.step)[cut]
        return Range(part.start, part.stop, part.step)
    items = iteration.known_items(source) if isinstance(source, List) else source
    if is_known and isinstance(items, (list, tuple, str, bytes)):
        return new_list(m, items[cut]) if isinstance(source, List) else items[cut]
    if isinstance(source, (List, tuple)):
        length = sliced_length(m, iteration.length(m, source), cut)
        return vague_list(m, length, any_item(m, to_list(m, source), cause_of(m, length)))
    return derive(m, cut.start, cut.stop, cut.step)


def get_item(m: Machine, source: Value, key: Value) -> Value:
    if isinstance(source, Choice):
        return over(m, source, lambda option: get_item(m, option, key))
    if isinstance(source, Unknown):
        return unseen.subscript(m, source, key)
    if isinstance(source, Dict):
        if source.factory is not None and (_key(key) is MISSING or REST in source.slots):
            put(m, source, derive(m, key), calls.invoke(m, source.factory))
            return any_item(m, source, cause_of(m, key))
        found = look_up(m, source, key)
        if found is MISSING and source.factory is not None:
            found = calls.invoke(m, source.factory)
            put(m, source, key, found)
        return errors.fail(m, "KeyError", repr(key)) if found is MISSING else found
    if isinstance(source, Class):
        members = [member for member in source.members or () if member.slots["name"] == key]
        return members[0] if members else source if source.members is None else derive(m, key)
    if isinstance(source, (Instance, Modelled)):
        method = attributes.special(m, source, "__getitem__")
        if method is not MISSING:
            return calls.invoke(m, method, key)
        items = iteration.known_items(source)
        return m.unknown(holds=(source,)) if items is None else get_item(m, tuple(items), key)
    if not isinstance(source, (List, tuple, str, bytes, Range)):
        errors.fail(m, "TypeError", f"'{attributes.type_name(source)}' object is not subscriptable")
    if isinstance(key, slice):
        return _slice(m, source, key)
    index = _position(m, operators.unwrapped(key), iteration.length(m, source))
    return iteration.range_item(m, source, index) if isinstance(source, Range) else item_at(m, source, index)


def set_item(m: Machine, target: Value, key: Value, value: Value) -> None:
    """MISSING deletes the item."""
    if isinstance(target, Choice):
        over(m, target, lambda option: set_item(m, option, key, value))
    elif isinstance(target, Unknown):
        unseen.store(m, target, key, value)
    elif isinstance(target, Dict) and not isinstance(target, Set):
        if value is MISSING and _key(key) is MISSING:
            scramble(m, target, cause_of(m, key))
        else:
            put(m, target, key, value)
    elif isinstance(target, List):
        items = iteration.known_items(target)
        if items is not None and value is MISSING and isinstance(key, int):
            del items[_position(m, key, len(items))]
            replace_items(m, target, items)
        elif isinstance(key, slice) or value is MISSING:
            scramble(m, target, Cause(m.here()), value)
        elif isinstance(index := _position(m, key, target.slots[LENGTH]), int) and items is not None:
            m.write(target, index, value)
        else:
            scramble(m, target, cause_of(m, index), value, resize=False)
    else:
        method = attributes.special(m, target, "__delitem__" if value is MISSING else "__setitem__")
        if method is not MISSING:
            calls.invoke(m, method, *([key] if value is MISSING else [key, value]))


def replace_items(m: Machine, target: List, items: list[Value]) -> None:
    m.spend(len(target.slots) + len(items))
    for key in list(target.slots):
        m.write(target, key, MISSING)
    for key, item in [*enumerate(items), (LENGTH, len(items))]:
        m.write(target, key, item)
