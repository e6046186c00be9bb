"""Looking a name up in a value's classes."""

from __future__ import annotations

from ..machine import Machine
from ..values.contents import defined
from ..values.objects import Bound, Class, Descriptor, Function, Instance, Mutable
from ..values.unknown import MISSING, Choice, Value, expect
from .derive import over
from .models import Decorated, Modelled


def _bind(m: Machine, found: Value, receiver: Value, name: str) -> Value:
    is_class = isinstance(receiver, Class)
    if isinstance(found, Choice):
        return over(m, found, lambda option: _bind(m, option, receiver, name))
    if isinstance(found, (Function, Decorated)):
        return found if is_class else Bound(found, receiver)
    if isinstance(found, Instance) and (getter := special(m, found, "__get__", own_only=True)) is not MISSING:
        return m.invoke(getter, None if is_class else receiver, getattr(receiver, "cls", receiver))
    if not isinstance(found, Descriptor):
        return found
    function = found.slots["function"]
    if found.kind == "staticmethod":
        return function
    if found.kind == "classmethod":
        return Bound(function, getattr(receiver, "cls", receiver))
    if is_class:
        return found
    value = m.invoke(function, receiver)
    if found.kind == "cached_property":
        m.write(expect(receiver, Mutable), name, value)
    return value


def from_classes(m: Machine, receiver: Value, order: list[Value], name: str) -> Value:
    for base in order:
        if isinstance(base, Class) and name in base.slots:
            return _bind(m, base.slots[name], receiver, name)
    for base in order:
        if not isinstance(base, Class):
            return m.inherited(receiver, base, name)
    return MISSING


def special(m: Machine, value: Value, name: str, own_only: bool = False) -> Value:
    """A method that Python looks up on the type. `own_only` leaves out classes from outside."""
    if isinstance(value, Modelled):
        return value.attribute(m, name)
    if not isinstance(value, Instance) or (own_only and defined(value.cls, name) is MISSING):
        return MISSING
    return from_classes(m, value, value.cls.order, name)
