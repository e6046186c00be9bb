"""Raising exceptions, and matching them."""

from __future__ import annotations

import builtins
from typing import NoReturn

from ..flow.signals import Raise
from ..machine import Machine
from ..values.objects import Class, Instance
from ..values.unknown import External, Unknown, Value


def is_exception_name(name: str) -> bool:
    found = getattr(builtins, name, None)
    return isinstance(found, type) and issubclass(found, BaseException)


def exception_class(m: Machine, name: str) -> Class:
    real = getattr(builtins, name)
    if real.__name__ not in m.builtin_classes:
        cls = m.builtin_classes[real.__name__] = Class(real.__name__)
        cls.born = 0
        cls.order += [exception_class(m, base.__name__) for base in real.__mro__[1:-1]]
    return m.builtin_classes[real.__name__]


def new_exception(m: Machine, name: str, *arguments: Value) -> Instance:
    exception = Instance(exception_class(m, name))
    exception.slots["args"] = arguments
    return exception


def is_a(exception: Value, name: str) -> bool:
    return isinstance(exception, Instance) and any(
        isinstance(cls, Class) and cls.name == name for cls in exception.cls.order
    )


def catches(wanted: Value, exception: Value) -> bool:
    if isinstance(wanted, tuple):
        return any(catches(one, exception) for one in wanted)
    if isinstance(exception, Instance):
        paths = [base.path for base in exception.cls.order if isinstance(base, External)]
        return wanted in exception.cls.order or (isinstance(wanted, External) and wanted.path in paths)
    if isinstance(wanted, External) and isinstance(exception, Unknown):
        return (exception.fields or {}).get("made_by") == wanted.path
    return catches_everything(wanted)


def catches_everything(wanted: Value) -> bool:
    if isinstance(wanted, tuple):
        return any(map(catches_everything, wanted))
    return isinstance(wanted, Class) and wanted.name in ("Exception", "BaseException")


def is_clean_exit(exception: Value) -> bool:
    return is_a(exception, "SystemExit") and (exception.slots.get("args") or (None,))[0] in (None, 0)


def is_handled(m: Machine, exception: Value) -> bool:
    """A catch-all around the whole job only reports an error, and does not count."""
    is_builtin = not isinstance(exception, Instance) or exception.cls.born == 0
    return any(
        catches(wanted, exception) and (in_loop or not is_builtin or not catches_everything(wanted))
        for wanted, in_loop in m.handlers
    )


def throw(m: Machine, exception: Value, is_explicit: bool = True) -> NoReturn:
    signal = Raise(exception, m.here(), is_explicit)
    signal.is_fatal = not is_clean_exit(exception) and not is_handled(m, exception)
    signal.is_in_loop = len(m.passes) > 1 and not m.inside_model
    raise signal


def fail(m: Machine, name: str, message: str) -> NoReturn:
    throw(m, new_exception(m, name, message), is_explicit=False)


def describe(exception: Value) -> str:
    if not isinstance(exception, Instance):
        return "an exception"
    arguments = exception.slots.get("args")
    if isinstance(arguments, tuple) and arguments and isinstance(arguments[0], (str, int)):
        return f"{exception.cls.name}: {str(arguments[0])[:200]}"
    return exception.cls.name
