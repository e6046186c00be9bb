"""Reading and writing attributes."""

from __future__ import annotations

from typing import NoReturn

from .. import libraries
from ..machine import Machine
from ..outside import handing, unseen
from ..values.affine import Affine
from ..values.derive import derive, over, part_of
from ..values.objects import (
    REST,
    Arguments,
    Bound,
    Class,
    Config,
    Decorated,
    Descriptor,
    Dict,
    Function,
    Instance,
    List,
    Modelled,
    Mutable,
    Native,
    Range,
    Scope,
    Set,
    is_plain,
)  # fmt: skip
from ..values.unknown import MISSING, Choice, External, Unknown, Value, loaded
from . import errors, imports, methods

_PYTHON_TYPES: dict[type, type] = {List: list, Dict: dict, Config: dict, Set: set, Affine: int, Range: range}
# They can be set on a partial or a wrapper, and change nothing that it does.
_DESCRIPTIONS = ("__doc__", "__name__", "__qualname__", "__module__", "__annotations__", "__signature__")


class Super(Modelled):
    def __init__(self, after: Class, receiver: Value) -> None:
        super().__init__()
        self.after = after
        self.slots["receiver"] = receiver

    def attribute(self, m: Machine, name: str) -> Value:
        receiver = self.slots["receiver"]
        cls = receiver.cls if isinstance(receiver, Instance) else receiver
        order = cls.order if isinstance(cls, Class) and self.after in cls.order else self.after.order
        found = _from_classes(m, receiver, order[order.index(self.after) + 1 :], name)
        if found is not MISSING or not name.startswith("__"):
            return found

        def of_object(m: Machine, arguments: Arguments) -> Value:
            if name == "__setattr__" and isinstance(arguments.get(0), str):
                m.write(receiver, arguments.get(0), arguments.get(1))
            elif name == "__new__":
                return Instance(arguments.get(0), (m.node, m.context))
            elif name not in ("__init__", "__init_subclass__", "__post_init__"):
                return m.unknown(holds=(receiver,))
            return None

        return Native(of_object, receiver)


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
        m.write(receiver, name, value)
    return value


def _from_classes(m: Machine, receiver: Value, order: list[Value], name: str) -> Value:
    for base in order:
        if isinstance(base, Class) and name in base.slots:
            return _bind(m, base.slots[name], receiver, name)
    for base in order:
        if not isinstance(base, Class):
            return libraries.inherited(m, receiver, base, name)
    return MISSING


def special(m: Machine, value: Value, name: str, own_only: bool = False) -> Value:
    """A method that Python looks up on the type. `own_only` leaves out classes from outside."""
    if isinstance(value, Modelled):
        return value.attribute(m, name)
    if not isinstance(value, Instance) or (own_only and defined(value.cls, name) is MISSING):
        return MISSING
    return _from_classes(m, value, value.cls.order, name)


def _of_instance(m: Machine, instance: Instance, name: str) -> Value:
    if name in instance.slots:
        return instance.slots[name]
    if name == "__class__":
        return instance.cls
    if name == "__dict__":
        return attribute_dict(instance)
    if defined(instance.cls, name) is MISSING:
        fallback = special(m, instance, "__getattr__", own_only=True)
        if fallback is not MISSING:
            return m.invoke(fallback, name)
        if REST in instance.slots:
            return part_of(m, instance.slots[REST], name)
    return _from_classes(m, instance, instance.cls.order, name)


def attribute_dict(owner: Mutable) -> Dict:
    """vars(): it shares the owner's slots, so that a write to either is seen in both."""
    view = Dict()
    view.slots, view.born = owner.slots, owner.born
    view.viewed = owner
    return view


def _of_function(m: Machine, value: Value, name: str) -> Value:
    if isinstance(value, Descriptor) and name == "setter":
        return Native(lambda m, given: Descriptor(value.kind, value.slots["function"], given.get(0)), value)
    if isinstance(value, Mutable) and name in value.slots:
        return value.slots[name]
    if name == "__name__" and isinstance(value, (Function, Class)):
        return value.name
    return m.unknown(holds=(value,)) if name.startswith("__") or isinstance(value, Descriptor) else MISSING


def _unset_key(m: Machine, config: Config, name: str) -> Value:
    is_method = name.startswith(("_", "merge_"))
    return m.unknown(holds=(config,)) if is_method or REST in config.slots else MISSING


def find(m: Machine, value: Value, name: str) -> Value:
    """The attribute, or MISSING."""
    if isinstance(value, Instance):
        return _of_instance(m, value, name)
    if isinstance(value, Choice):
        return over(m, value, lambda option: find(m, option, name))
    if isinstance(value, Unknown):
        return unseen.attribute(m, value, name)
    if isinstance(value, Modelled):
        return value.attribute(m, name)
    if isinstance(value, Config) and (name in value.slots or not hasattr(dict, name)):
        return loaded(value.slots.get(name, MISSING)) if name in value.slots else _unset_key(m, value, name)
    if isinstance(value, Scope):
        return imports.module_attribute(m, value, name)
    if isinstance(value, Class) and name == "__dict__":
        return attribute_dict(value)
    if isinstance(value, Class) and name != "__name__":
        found = _from_classes(m, value, value.order, name)
        return _of_function(m, value, name) if found is MISSING else found
    if isinstance(value, (Function, Class, Bound, Native, Descriptor)):
        return _of_function(m, value, name)
    if isinstance(value, (Range, slice)) and name in ("start", "stop", "step"):
        return getattr(value, name)
    member = getattr(python_type(value), name, MISSING)
    if member is MISSING and getattr(value, "holds_layers", False):
        if name in ("to", "cuda", "half", "train", "eval"):
            return Native(lambda m, arguments: value, value)
        return value.slots.get(name) or m.unknown(library="torch")
    if member is MISSING and not isinstance(value, Dict):
        return MISSING
    if name.startswith("__") or not (callable(member) or isinstance(value, Dict)):
        return m.unknown(holds=(value,)) if isinstance(value, Mutable) else derive(m, value)
    return Native(lambda m, arguments: methods.call_method(m, value, name, arguments), value, name)


def get(m: Machine, value: Value, name: str) -> Value:
    found = find(m, value, name)
    if found is MISSING:
        _lacks(m, value, name)
    return found


def _lacks(m: Machine, value: Value, name: str) -> NoReturn:
    message = f"'{type_name(value)}' object has no attribute '{name}'"
    errors.fail(m, "AttributeError", message, is_doubtful=not is_plain(value))


def assign(m: Machine, target: Value, name: str, value: Value) -> None:
    """MISSING deletes the attribute."""
    if isinstance(target, Choice):
        over(m, target, lambda option: assign(m, option, name, value))
    elif isinstance(target, External):
        unseen.patch(m, target, name, value)
    elif isinstance(target, Unknown):
        unseen.store(m, target, name, value)
    elif isinstance(target, Modelled):
        target.assign(m, name, value)
    elif isinstance(target, Instance) and value is not MISSING:
        _assign_to_instance(m, target, name, value)
    elif isinstance(target, Mutable):
        m.write(target, name, value)
    elif not (isinstance(target, Native) and name in _DESCRIPTIONS):
        _lacks(m, target, name)


def _assign_to_instance(m: Machine, target: Instance, name: str, value: Value) -> None:
    found = defined(target.cls, name)
    if (method := special(m, target, "__setattr__", own_only=True)) is not MISSING:
        m.invoke(method, name, value)
    elif isinstance(found, Descriptor) and found.slots["setter"] is not None:
        m.invoke(found.slots["setter"], target, value)
    elif isinstance(found, Instance) and (method := special(m, found, "__set__", True)) is not MISSING:
        m.invoke(method, target, value)
    elif (inner := target.slots.get(" profiler")) and inner.attribute(m, name) is not MISSING:
        inner.assign(m, name, value)
    elif name == "__dict__":
        handing.forget(m, [target], m.unknown().cause)
        m.write(target, REST, m.unknown(holds=(value,)))
    else:
        m.write(target, name, value)
