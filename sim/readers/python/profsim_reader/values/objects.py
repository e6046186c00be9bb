"""The program's mutable objects. All their state is in `slots`, so that every write can be undone."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Sequence
from typing import Union

from ..source import Place, Source
from .unknown import Cause, Unknown, Value, all_are, tick

FunctionNode = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]


class Slot:
    """A key that no value of the program equals."""


LENGTH = Slot()
# Stands for the items or attributes that have no slot of their own.
REST = Slot()


class Mutable:
    # Slots that a callback may write at any time.
    volatile: dict[Hashable, Cause] | None = None
    # Set on a view, such as vars(), that shares the slots of another object.
    viewed: Mutable | None = None
    # Set on a list or a dict that stands for torch's container of layers.
    holds_layers = False

    def __init__(self) -> None:
        self.born = tick()
        self.slots: dict[Value, Value] = {}

    def named_slots(self) -> dict[str, Value]:
        return {key: value for key, value in self.slots.items() if isinstance(key, str)}


class Scope(Mutable):
    def __init__(self, source: Source, parent: Scope | None, function: Function | None = None) -> None:
        super().__init__()
        self.source = source
        self.parent = parent
        self.module: Scope = parent.module if parent else self
        self.function = function
        self.context: Hashable = None
        # The class whose body this is.
        self.owner: Class | None = None
        self.is_class = False
        self.is_comprehension = False
        self.local_names: frozenset[str] = frozenset()
        self.declared: dict[str, type] = {}
        # A module's folder, if it is a package.
        self.folder: str | None = None


class Function(Mutable):
    def __init__(self, node: FunctionNode, scope: Scope, defaults: dict[str, Value]) -> None:
        super().__init__()
        self.node = node
        self.scope = scope
        self.defaults = defaults
        self.name: str = getattr(node, "name", "<lambda>")


class Class(Mutable):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.order: list[Value] = [self]
        self.annotated: list[str] = []
        # Each annotation, with the scope that its names are in.
        self.annotations: dict[str, tuple[ast.expr, Scope]] = {}
        # A dataclass's or a named tuple's fields, with their defaults.
        self.fields: dict[str, Value] | None = None
        self.init_only: list[str] = []
        # The outside bases of an enumeration.
        self.kinds: list[str] = []
        self.members: list[Instance] | None = None
        self.is_tuple = False


class Instance(Mutable):
    def __init__(self, cls: Class, site: Hashable = None) -> None:
        super().__init__()
        self.cls = cls
        self.site = site


class List(Mutable):
    """Slots: LENGTH, the indexes that are known, and REST."""

    site: Hashable = None


class Dict(Mutable):
    """Slots: the keys, and REST if there may be others."""

    factory: Value = None


class Config(Dict):
    """OmegaConf's, whose keys are attributes too."""


class Set(Dict):
    pass


class Bound:
    __slots__ = ("function", "receiver")

    def __init__(self, function: Value, receiver: Value) -> None:
        self.function = function
        self.receiver = receiver


class Arguments:
    __slots__ = ("more", "more_named", "named", "place", "places", "positional")

    def __init__(self, place: Place, positional: list[Value], named: dict[str, Value] | None = None) -> None:
        self.place = place
        self.positional = positional
        self.named = named or {}
        # A * or a ** whose contents are not known.
        self.more: Unknown | None = None
        self.more_named: Unknown | None = None

    def get(self, index: int | None, name: str = "", default: Value = None) -> Value:
        if index is not None and index < len(self.positional):
            return self.positional[index]
        if name in self.named:
            return self.named[name]
        if index is not None and self.more:
            return self.more
        return self.more_named if name and self.more_named else default

    def replace(self, positional: list[Value], named: dict[str, Value] | None = None) -> Arguments:
        other = Arguments(self.place, positional, self.named if named is None else named)
        other.more, other.more_named = self.more, self.more_named
        return other

    def values(self) -> list[Value]:
        unsettled = [value for value in (self.more, self.more_named) if value]
        return [*self.positional, *self.named.values(), *unsettled]

    def place_of(self, name: str) -> Place:
        for keyword in getattr(self.place.node, "keywords", ()):
            if keyword.arg == name:
                return Place(self.place.source, keyword.value)
        return self.place


class Closure:
    """A function of the reader's own, and the values that it closes over."""

    __slots__ = ("holds", "model")
    model: object
    holds: tuple[Value, ...]


class Range:
    __slots__ = ("site", "start", "step", "stop")

    def __init__(self, start: Value, stop: Value, step: Value, site: Hashable = None) -> None:
        self.start, self.stop, self.step, self.site = start, stop, step, site

    def known(self) -> range | None:
        bounds: Sequence[Value] = (self.start, self.stop, self.step)
        return range(*bounds) if all_are(bounds, int) else None


PLAIN_TYPES = frozenset({int, float, str, bool, bytes, complex, type(None), type(...)})


def is_plain(value: Value) -> bool:
    """Whether Python's own operators apply to it."""
    if type(value) is tuple:
        return all(map(is_plain, value))
    return type(value) in PLAIN_TYPES


class Descriptor(Mutable):
    """A property, cached_property, staticmethod or classmethod."""

    def __init__(self, kind: str, function: Value, setter: Value = None) -> None:
        super().__init__()
        self.kind = kind
        self.slots.update(function=function, setter=setter)


def has_only(keywords: str, arguments: Arguments) -> bool:
    return not arguments.more_named and arguments.named.keys() <= set(keywords.split())
