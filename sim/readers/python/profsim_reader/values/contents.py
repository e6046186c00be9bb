"""What a value holds and what its class is, where finding out runs no code."""

from __future__ import annotations

from .. import limits
from .affine import Affine
from .objects import LENGTH, REST, Class, Config, Dict, Function, Instance, List, Mutable, Range, Scope, Set
from .unknown import MISSING, Choice, Value

_PYTHON_TYPES: dict[type, type] = {List: list, Dict: dict, Config: dict, Set: set, Affine: int, Range: range}


def python_type(value: Value) -> type:
    return _PYTHON_TYPES.get(type(value), type(value))


def type_name(value: Value) -> str:
    if isinstance(value, (Scope, Function, Class)):
        return {Scope: "module", Function: "function", Class: "type"}[type(value)]
    return value.cls.name if isinstance(value, Instance) else python_type(value).__name__


def outside_bases(cls: Class) -> list[str]:
    return [getattr(base, "path", "") for base in cls.order if not isinstance(base, Class)]


def extends_container(value: Instance) -> bool:
    return any(path.startswith(("builtins.", "collections.")) for path in outside_bases(value.cls))


def defined(cls: Class, name: str) -> Value:
    """What the program's own classes define under this name."""
    for base in cls.order:
        if isinstance(base, Class) and name in base.slots:
            return base.slots[name]
    return MISSING


def attribute_dict(owner: Mutable) -> Dict:
    """vars(): it shares the owner's slots, so that a write to either is seen in both."""
    view = Dict()
    view.slots, view.born = owner.slots, owner.born
    view.viewed = owner
    return view


def unwrapped(value: Value) -> Value:
    """A member of an IntEnum or a StrEnum acts as its value."""
    if type(value) is Instance and "_mixed_in" in value.slots:
        return value.slots["value"]
    return value


def has_known_keys(source: Dict) -> bool:
    return REST not in source.slots and not any(
        isinstance(value, Choice) and MISSING in value.holds for value in source.slots.values()
    )


def known_items(value: Value) -> list[Value] | None:
    """The items, where listing them runs no code."""
    if isinstance(value, (tuple, str)):
        return list(value)
    if isinstance(value, List):
        count = value.slots[LENGTH]
        if type(count) is int and count < len(value.slots) and REST not in value.slots:
            return [value.slots[index] for index in range(count)]
        return None
    if isinstance(value, Dict):
        return list(value.slots) if has_known_keys(value) else None
    if isinstance(value, Range) and (whole := value.known()) is not None:
        items = whole[: limits.ITEMS + 1]
        return list(items) if len(items) <= limits.ITEMS else None
    if isinstance(value, Instance) and value.cls.is_tuple:
        return [value.slots[name] for name in value.cls.fields or ()]
    return list(value.members) if isinstance(value, Class) and value.members is not None else None
