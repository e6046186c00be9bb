"""Defining the program's classes, and making instances."""

from __future__ import annotations

import ast
import builtins

from ..machine import Machine
from ..outside import unseen
from ..runtime import comparisons, errors, members
from ..runtime.derive import cause_of, derive
from ..runtime.models import Decorated, Modelled
from ..values.contents import defined, outside_bases, python_type, unwrapped
from ..values.objects import Arguments, Class, Config, Descriptor, Function, Instance, Scope
from ..values.unknown import MISSING, Cause, Choice, External, Text, Truth, Unknown, Value

_EMPTY_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")


def _linearize(bases: list[Value]) -> list[Value]:
    """Each base's order in turn, keeping a class's last mention. For a diamond that is Python's order."""
    order: dict[Value, Value] = {}
    for base in bases:
        for cls in base.order if isinstance(base, Class) else [base]:
            key = getattr(cls, "path", id(cls))
            order.pop(key, None)
            order[key] = cls
    return list(order.values())


def _function_of(hook: Value) -> Value:
    """Python passes the class to `__new__` and its like, whether or not a decorator says so."""
    return hook.slots["function"] if isinstance(hook, Descriptor) else hook


def define(m: Machine, node: ast.ClassDef) -> Value:
    bases = [m.evaluate(base) for base in node.bases]
    cls = Class(node.name)
    cls.order += _linearize([base for base in bases if getattr(base, "path", "") not in _EMPTY_BASES])
    paths = outside_bases(cls) + [kind for base in bases for kind in getattr(base, "kinds", ())]
    scope = Scope(m.scope.source, m.scope)
    scope.is_class, scope.owner = True, cls
    outer, m.scope = m.scope, scope
    try:
        m.run_block(node.body)
    finally:
        m.scope = outer
    cls.slots.update(scope.slots)
    for item in node.body:
        if isinstance(item, ast.AnnAssign) and isinstance(item.target, ast.Name):
            cls.annotations[item.target.id] = item.annotation, scope.module
            annotation = ast.dump(item.annotation)
            if "ClassVar" not in annotation and "KW_ONLY" not in annotation:
                cls.annotated.append(item.target.id)
            if "InitVar" in annotation:
                cls.init_only.append(item.target.id)
    if any(path.startswith(("enum.", "typing.NamedTuple", "typing.TypedDict", "pydantic")) for path in paths):
        return m.finish_class(cls, paths)
    for keyword in node.keywords:
        metaclass = m.evaluate(keyword.value) if keyword.arg == "metaclass" else None
        if metaclass is not None and getattr(metaclass, "path", "") != "abc.ABCMeta":
            cause = Cause(m.here(node), "the class at {here} has a metaclass, which is not followed")
            return unseen.skip_call(m, [cls, metaclass], cause)
    inherited = [
        base for base in cls.order[1:] if isinstance(base, Class) and "__init_subclass__" in base.slots
    ]
    if inherited:
        named = {word.arg: m.evaluate(word.value) for word in node.keywords if word.arg}
        m.call(_function_of(inherited[0].slots["__init_subclass__"]), Arguments(m.here(node), [cls], named))
    return cls


def call_hook(m: Machine, cls: Class, name: str, argument: Value) -> Value:
    return m.invoke(_function_of(defined(cls, name)), cls, argument)


def is_method(value: Value) -> bool:
    return isinstance(value, (Function, Decorated, Descriptor))


def _member(m: Machine, cls: Class, value: Value) -> Value:
    for member in cls.members or ():
        matches = member is value or comparisons.equal(m, member.slots["value"], value)
        if matches is not False:
            return member if matches is True else derive(m, value)
    errors.fail(m, "ValueError", f"the value is not a valid {cls.name}", is_doubtful=True)


def instantiate(m: Machine, cls: Class, arguments: Arguments) -> Value:
    if cls.members is not None:
        return _member(m, cls, arguments.get(0))
    instance = Instance(cls, (m.node, m.context))
    if (new := defined(cls, "__new__")) is not MISSING:
        made = m.call(_function_of(new), arguments.replace([cls, *arguments.positional]))
        if not isinstance(made, Instance):
            return made
        instance = made
    if errors.is_a(instance, "BaseException"):
        m.write(instance, "args", tuple(arguments.positional))
    if defined(cls, "__del__") is not MISSING:
        m.outside.exposed.setdefault(id(instance), (members.special(m, instance, "__del__"), m.here(), False))
    initializer = members.special(m, instance, "__init__")
    if initializer is not MISSING:
        m.call(initializer, arguments)
    return instance


_KINDS = {"loader": "DataLoader", "module": "Module"}


def is_instance(m: Machine, value: Value, cls: Value) -> Truth:
    if isinstance(cls, tuple):
        return comparisons.any_of(is_instance(m, value, one) for one in cls)
    if isinstance(value, Choice):
        answers = {is_instance(m, option, cls) for option in value.holds}
        return answers.pop() if answers in ({True}, {False}) else value.cause
    path = getattr(cls, "path", "")
    name = path.rpartition(".")[2]
    if path == "builtins.object" or (isinstance(value, Text) and path == "builtins.str"):
        return True
    if isinstance(value, Unknown):
        if _KINDS.get(value.kind) == name or (value.shape and value.kind == "data" and name == "Tensor"):
            return True
        return False if value.kind in _KINDS and path.startswith("builtins.") else Cause(m.here())
    if isinstance(value, Config) and not isinstance(cls, Class):
        return name in ("DictConfig", "Mapping", "MutableMapping", "Container")
    if isinstance(cls, Class):
        return isinstance(value, Instance) and cls in value.cls.order
    if not isinstance(cls, External):
        return cause_of(m, cls)
    if cls.library == "builtins":
        value = unwrapped(value)
    if isinstance(value, Instance):
        bases = outside_bases(value.cls)
        if path in bases or (value.cls.is_tuple and name == "tuple"):
            return True
        is_settled = not bases or (
            cls.library == "builtins" and all(one.startswith("torch.") for one in bases)
        )
        return False if is_settled and cls.library in ("builtins", "torch") else Cause(m.here())
    if isinstance(value, Modelled):
        if value.type_path:
            return path == value.type_path
        return False if cls.library == "builtins" or path == "torch.profiler.profile" else Cause(m.here())
    if path == "builtins.type":
        return isinstance(value, Class)
    if cls.library == "builtins" and isinstance(getattr(builtins, name, None), type):
        return issubclass(python_type(value), getattr(builtins, name))
    return Cause(m.here()) if cls.library in ("collections", "typing", "numbers", "types") else False
