"""The methods of strings, numbers, tuples, lists, dicts and sets."""

from __future__ import annotations

from .. import limits
from ..machine import Machine
from ..outside import handing
from ..runtime import collecting, comparisons, containers, errors, operators, text
from ..runtime.derive import derive
from ..values.contents import has_known_keys, known_items
from ..values.lattice import held
from ..values.objects import LENGTH, REST, Arguments, Dict, List, Set, is_plain
from ..values.unknown import MISSING, Cause, Value
from ..words import words
from . import subscripts

_READING = words("""
    count index copy union intersection difference issubset issuperset isdisjoint most_common
""")


def _plain_method(m: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
    if isinstance(receiver, str) and name == "format":
        return text.format_fields(m, receiver, arguments)
    if isinstance(receiver, str) and name == "join":
        return text.join_items(m, receiver, arguments.get(0))
    values = tuple(arguments.values())
    if not is_plain((receiver, values)):
        result = derive(m, receiver, *values)
        result.holds = held((receiver, values))
        return result
    sizes = [abs(value) if isinstance(value, int) else len(str(value)) for value in values]
    growth = len(str(receiver)) if name in ("replace", "expandtabs", "translate") else 1
    if max(sizes, default=1) * growth > 100 * limits.TEXT_LENGTH:
        return text.too_long(m)
    try:
        value = getattr(receiver, name)(*arguments.positional, **arguments.named)
    except (ValueError, TypeError, ArithmeticError, LookupError) as error:
        errors.fail(m, type(error).__name__, str(error))
    return containers.new_list(m, value) if isinstance(value, list) else operators.bounded(m, value)


def _edit_known_list(m: Machine, target: List, items: list[Value], name: str, arguments: Arguments) -> Value:
    result = None
    if name in ("index", "count", "remove"):
        matches = [comparisons.equal(m, item, arguments.get(0)) for item in items]
        if any(isinstance(match, Cause) for match in matches) or len(arguments.positional) > 1:
            return MISSING
        if name == "count":
            return matches.count(True)
        if True not in matches:
            errors.fail(m, "ValueError", "the item is not in the list")
        if name == "index":
            return matches.index(True)
        del items[matches.index(True)]
    elif name in ("pop", "insert") and isinstance(arguments.get(0, default=-1), int):
        try:
            result = getattr(items, name)(*arguments.positional)
        except IndexError as error:
            errors.fail(m, "IndexError", str(error))
    elif name == "reverse":
        items.reverse()
    elif name == "sort" and not arguments.named and all(type(item) is int for item in items):
        items.sort()
    else:
        return MISSING
    containers.replace_items(m, target, items)
    return result


def _list_method(m: Machine, target: List, name: str, arguments: Arguments) -> Value:
    if name == "append":
        containers.append(m, target, arguments.get(0))
    elif name == "extend":
        collecting.extend(m, target, arguments.get(0))
    elif name == "clear":
        containers.replace_items(m, target, [])
    elif name == "copy":
        return collecting.to_list(m, target)
    else:
        items = known_items(target)
        return MISSING if items is None else _edit_known_list(m, target, items, name, arguments)
    return None


def _view(m: Machine, source: Dict, name: str) -> Value:
    if not has_known_keys(source):
        value = containers.any_item(m, source, Cause(m.here()))
        key = m.unknown(holds=held(source.slots))
        return containers.vague_list(m, m.unknown(), {"keys": key, "values": value}.get(name, (key, value)))
    return containers.new_list(m, getattr(source.slots, name)())


def _dict_method(m: Machine, target: Dict, name: str, arguments: Arguments) -> Value:
    key = arguments.get(0)
    if name == "copy":
        copy = type(target)()
        copy.factory = target.factory
        collecting.update(m, copy, target)
        return copy
    if name == "clear":
        for known in list(target.slots):
            m.write(target, known, MISSING)
        return None
    if isinstance(target, Set):
        if name == "add":
            containers.put(m, target, key, True)
        elif name in ("remove", "discard") and is_plain(key):
            m.write(target, key, MISSING)
        else:
            return MISSING
        return None
    if name in ("keys", "values", "items"):
        return _view(m, target, name)
    if name == "update":
        for source in [*arguments.positional, arguments.more_named or ()]:
            collecting.update(m, target, source)
        collecting.update(m, target, containers.new_dict(m, arguments.named.items()))
        return None
    if name not in ("get", "pop", "setdefault"):
        return MISSING
    found = containers.look_up(m, target, key, arguments.get(1, default=MISSING if name == "pop" else None))
    if found is MISSING:
        errors.fail(m, "KeyError", repr(key))
    if name != "get":
        subscripts.set_item(m, target, key, MISSING if name == "pop" else found)
    return found


def call_method(m: Machine, receiver: Value, name: str, arguments: Arguments) -> Value:
    if not isinstance(receiver, (List, Dict)):
        return _plain_method(m, receiver, name, arguments)
    if isinstance(receiver, List):
        result = _list_method(m, receiver, name, arguments)
    else:
        result = _dict_method(m, receiver, name, arguments)
    if result is not MISSING:
        return result
    handing.hand_to_library(m, [arguments.get(None, "key")])
    holds = held([*(v for k, v in receiver.slots.items() if k is not LENGTH), *arguments.values()])
    if name not in _READING and (receiver.slots.keys() - {LENGTH, REST} or name not in ("sort", "reverse")):
        added = m.unknown(holds=holds) if arguments.positional else MISSING
        containers.scramble(m, receiver, Cause(m.here()), added, resize=name not in ("sort", "reverse"))
    return m.unknown(holds=holds)
