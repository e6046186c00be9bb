"""The built-in functions that look at a value's type and attributes."""

from __future__ import annotations

import ast
import builtins

from ...language import attributes
from ...machine import Machine
from ...outside import handing, library
from ...outside.reach import is_profiler
from ...runtime import comparisons, members, operators
from ...runtime.derive import derive
from ...runtime.models import Native
from ...values.contents import attribute_dict, defined, outside_bases, python_type
from ...values.lattice import held
from ...values.objects import REST, Arguments, Bound, Class, Function, Instance, Mutable, Scope, is_plain
from ...values.unknown import MISSING, Cause, Choice, External, Truth, Unknown, Value


def is_subclass(m: Machine, value: Value, cls: Value) -> Truth:
    if isinstance(cls, tuple):
        return comparisons.any_of(is_subclass(m, value, one) for one in cls)
    if not isinstance(value, Class):
        return Cause(m.here())
    if isinstance(cls, Class) and defined(cls, "__subclasshook__") is MISSING:
        return cls in value.order
    is_base = isinstance(cls, External) and cls.path in ["builtins.object", *outside_bases(value)]
    return is_base or Cause(m.here())


def type_of(m: Machine, arguments: Arguments) -> Value:
    value = arguments.get(0)
    if len(arguments.positional) == 1 and isinstance(value, Instance):
        return value.cls
    name = python_type(value).__name__
    if len(arguments.positional) == 1 and name.islower() and hasattr(builtins, name):
        return m.external("builtins." + name)
    return m.unknown("class", holds=held(arguments.positional[1:]))


def get_attribute(m: Machine, arguments: Arguments) -> Value:
    owner, name, default = arguments.get(0), arguments.get(1), arguments.get(2, default=MISSING)
    if not isinstance(name, str):
        result = derive(m, name)
        result.present, result.library = False, getattr(owner, "library", "")
        result.holds = held([owner, default])
        return result
    if default is MISSING:
        return attributes.get(m, owner, name)
    found = attributes.find(m, owner, name)
    if isinstance(owner, Choice) and None in owner.holds:
        found = Choice(owner.cause, holds=(*(found.holds if isinstance(found, Choice) else [found]), MISSING))
    if isinstance(found, Choice):
        return Choice(found.cause, holds=tuple(default if one is MISSING else one for one in found.holds))
    return default if found is MISSING else found


def has_attribute(m: Machine, arguments: Arguments) -> Value:
    owner, name = arguments.get(0), arguments.get(1)
    if isinstance(owner, External) and isinstance(name, str):
        path = f"{owner.path}.{name}"
        if library.has_model(path) or path == "torch.profiler":
            return True
    if not isinstance(name, str) or isinstance(owner, Unknown):
        return m.unknown("flag")
    found = attributes.find(m, owner, name)
    if isinstance(found, Choice) and MISSING in found.holds:
        return operators.as_value(m, found.cause)
    is_guessed = isinstance(found, Unknown) and name not in getattr(owner, "slots", ())
    if is_guessed and isinstance(owner, Instance) and defined(owner.cls, name) is MISSING:
        return m.unknown("flag")
    return found is not MISSING


def set_attribute(m: Machine, arguments: Arguments) -> None:
    owner, name, value = arguments.get(0), arguments.get(1), arguments.get(2, default=MISSING)
    if isinstance(name, str):
        attributes.assign(m, owner, name, value)
        return
    if is_profiler(owner) or is_profiler(value):
        handing.escape(m)
    handing.forget_attributes(m, owner, Cause(m.here()))


def set_plain_attribute(m: Machine, arguments: Arguments) -> None:
    if isinstance(owner := arguments.get(0), Instance) and isinstance(arguments.get(1), str):
        m.write(owner, arguments.get(1), arguments.get(2))
    else:
        set_attribute(m, arguments)


def is_callable(m: Machine, arguments: Arguments) -> Value:
    value = arguments.get(0)
    if isinstance(value, Unknown):
        return True if value.kind in ("module", "function") or value.truth else m.unknown("flag")
    is_function = isinstance(value, (Function, Bound, Native, Class))
    return is_function or members.special(m, value, "__call__") is not MISSING


def variables(m: Machine, arguments: Arguments) -> Value:
    owner = arguments.get(0, default=m.scope)
    if isinstance(owner, (Instance, Scope, Class)):
        return attribute_dict(owner)
    return owner if isinstance(owner, Unknown) else m.unknown(holds=held([owner]))


def make_super(m: Machine, arguments: Arguments) -> Value:
    cls, receiver = arguments.get(0), arguments.get(1)
    scope: Scope | None = m.scope
    while scope and not arguments.positional:
        function = scope.function
        if function and function.scope.owner and not scope.is_comprehension:
            first = [*function.node.args.posonlyargs, *function.node.args.args][0]
            cls, receiver = function.scope.owner, scope.slots[first.arg]
            break
        scope = scope.parent
    if isinstance(cls, Class) and isinstance(receiver, Mutable):
        return attributes.Super(cls, receiver)
    return m.unknown(holds=held([receiver]))


def _forget_settings(m: Machine) -> None:
    """Before any profiler is made, unknown code is taken to set the module's variables."""
    module = m.scope.module
    m.outside.may_profile = m.outside.may_profile or m.here()
    for name, old in list(module.slots.items()):
        is_open = not m.trusts_unseen_code() or f"values.{name}" in m.facts.given
        if is_open and isinstance(name, str) and not name.startswith("__") and is_plain(old):
            value = m.facts.named(m.unknown("setting"), name, m.here())
            if isinstance(value, Unknown):
                shown = "as written" if isinstance(old, (str, bytes, tuple)) else old
                value.cause.subject = (
                    f"the value of {name} ({shown} unless `{{code}}` at {{here}} changes it)"
                )
            m.write(module, name, value)
    m.write(module, REST, m.unknown(library=""))


def run_text(is_exec: bool, m: Machine, arguments: Arguments) -> Value:
    """exec and eval. Text that is known is read like the rest of the program."""
    code, call = arguments.get(0), m.node
    if isinstance(code, str) and len(arguments.values()) == 1 and not (is_exec and m.scope.function):
        try:
            tree = ast.parse(code.strip()) if is_exec else ast.parse(code.strip(), mode="eval")
        except (SyntaxError, ValueError):
            return m.unknown()
        m.spend(len(code) >> 2)
        for node in ast.walk(tree):
            ast.copy_location(node, call)
        return m.run_block(tree.body) if isinstance(tree, ast.Module) else m.evaluate(tree.body)
    if m.profilers:
        m.doubt("the code that `{code}` runs at {here} is not known")
    elif is_exec:
        _forget_settings(m)
    if is_exec and m.assumes_set_up:
        handing.forget(m, arguments.positional[1:], Cause(m.here()))
    return m.call(m.unknown(library=""), arguments.replace(arguments.positional[1:]))


def import_by_name(m: Machine, arguments: Arguments) -> Value:
    """A module whose name is not known, such as a plug-in, may hold a profiler."""
    m.outside.may_profile = m.outside.may_profile or m.here()
    return m.unknown(library="")
