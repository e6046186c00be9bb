"""Calls into code that is not read, and what that code may do with what it is handed.

A known library calls the functions that it is given, and leaves the program's objects as they are. Other code
may also change those objects, and call anything that they lead to.
"""

from __future__ import annotations

from collections.abc import Iterable

from .. import libraries
from ..flow import batches
from ..flow.events import Doubt
from ..flow.signals import Abandon, Raise, Signal
from ..flow.widening import widen
from ..language import calls, containers
from ..machine import Machine
from ..values.derive import part_of
from ..values.lattice import held, join
from ..values.objects import (
    LENGTH,
    REST,
    Arguments,
    Bound,
    Class,
    Decorated,
    Dict,
    Function,
    Instance,
    List,
    Modelled,
    Mutable,
    Native,
    is_plain,
)  # fmt: skip
from ..values.unknown import MISSING, Cause, Choice, External, Unknown, Value
from ..words import words
from . import work
from .facts import HARMLESS
from .reach import is_profiler, reachable, reaches_profiler

_MOST_EXPOSED = 300
_MOST_CHECKS = 40
_CHANGING_METHODS = words("""
    append extend insert pop popitem remove clear update setdefault add discard sort reverse
""")


def _unseen_cause(m: Machine, effect: str) -> Cause:
    subject = (
        f"whether `{{code}}` at {{here}}, whose code is not read, {effect} (true says that no such code does)"
    )
    return Cause(m.here(), subject, HARMLESS)


def escape(m: Machine) -> None:
    m.doubt("a profiler is handed to `{code}` at {here}, whose code is not read")


def forget(m: Machine, values: Iterable[Value], cause: Cause) -> None:
    """The numbers and the contents of these objects may now be anything."""

    def vague(name: Value, old: Value) -> Value:
        new = Unknown(cause)
        new.site, new.present = (cause.place.node, name), old is not None
        return new

    for target in list(reachable(m, values, through_code=False)):
        if isinstance(target, List):
            if not isinstance(target.slots[LENGTH], Unknown):
                containers.scramble(m, target, cause, Unknown(cause))
        elif isinstance(target, (Dict, Instance)) and not getattr(getattr(target, "cls", 0), "members", None):
            for key, old in list(target.slots.items()):
                if not isinstance(old, (Unknown, Mutable, Bound, Native)) and not held([old]):
                    m.write(target, key, vague(key, old))
            is_record = isinstance(target, Dict) or target.cls.name == "Namespace"
            if is_record and REST not in target.slots:
                m.write(target, REST, Unknown(cause))
        elif isinstance(target, Modelled) and hasattr(target, "handed_over"):
            target.handed_over(m, cause)


def forget_attributes(m: Machine, owner: Value, cause: Cause) -> None:
    """Some attribute is set. The profilers and other objects that the owner has are taken to stay."""
    for target in held([owner]):
        if isinstance(target, (Instance, Class)):
            for key, old in list(target.slots.items()):
                if not held([old]):
                    m.write(target, key, Unknown(cause))
            m.write(target, REST, Unknown(cause))


def call_back(m: Machine, function: Value, subject: str = "") -> None:
    """Outside code may call `function` any number of times, now or later."""
    if len(m.stack) > 40 or any(running is function for running, _ in m.stack):
        return
    subject = (
        subject or "`{code}` at {here}, whose code is not read, is handed a function that uses a profiler"
    )
    cause, node, pending = Cause(m.here(), subject), m.node, len(m.pending)
    arguments = Arguments(m.here(), [])
    arguments.more = arguments.more_named = m.unknown()

    def ignore_errors(signal: Signal | None, _: Value) -> None:
        m.node = node

    m.inside_model += 1
    try:
        lost = Cause(
            m.here(), "a value is changed by a function that `{code}` at {here} may call at any time"
        )
        path, changed = widen(
            m, lambda: m.then(lambda: calls.call(m, function, arguments), (Raise,), ignore_errors), lost
        )
    finally:
        m.inside_model -= 1
    del m.pending[pending:]
    for target, key in changed:
        if target is not m.world:
            target.volatile = {**(target.volatile or {}), key: lost}
    if path.events:
        m.events.append(Doubt(cause, path.events, escapes=True))


def _is_callback(value: Value) -> bool:
    if isinstance(value, Instance):
        from ..language.attributes import defined

        return defined(value.cls, "__call__") is not MISSING
    return isinstance(value, (Function, Bound, Native)) or hasattr(value, "do_call")


def _direct(values: Iterable[Value], depth: int = 3) -> list[Value]:
    """The values, and those in their plain containers."""
    found = []
    for value in held(values):
        found.append(value)
        if isinstance(value, (List, Dict)) and depth and len(value.slots) < 100:
            found += _direct(value.slots.values(), depth - 1)
    return found


def expose(m: Machine, value: Value, is_library: bool) -> None:
    if len(m.exposed) < _MOST_EXPOSED:
        m.exposed.setdefault(id(value), (value, m.here(), is_library))


def hand_to_library(m: Machine, values: Iterable[Value]) -> None:
    for value in _direct(values):
        if is_profiler(value):
            escape(m)
        elif _is_callback(value):
            call_back(m, value)
            expose(m, value, is_library=True)


def hand_over(m: Machine, values: Iterable[Value], cause: Cause | None = None) -> None:
    """`cause` is given where the values are the program's own, and only which one is meant is unknown."""
    objects = held(values)
    if not objects:
        return
    if any(map(is_profiler, _direct(objects))) and cause is None:
        escape(m)
    elif cause is None and m.facts.trusts_unseen_code():
        hand_to_library(m, objects)
    elif (key := (len(m.profilers), *map(id, objects))) in m.found_harmless:
        forget(m, objects, cause or _unseen_cause(m, "changes what it is handed"))
    elif reaches_profiler(m, objects):
        m.events.append(
            Doubt(cause or _unseen_cause(m, "uses a profiler that it can reach"), [], escapes=True)
        )
    else:
        hand_to_library(m, objects)
        forget(m, objects, cause or _unseen_cause(m, "changes what it is handed"))
        m.found_harmless[key] = objects
        for value in objects:
            expose(m, value, is_library=False)


def check_exposed(m: Machine) -> None:
    """A profiler starts or stops: what outside code has kept may have come to reach it."""
    node = m.node
    if m.exposure_checks > _MOST_CHECKS:
        return
    m.exposure_checks += 1
    for value, place, is_library in list(m.exposed.values()):
        if not any(map(is_profiler, reachable(m, [value]))):
            continue
        scope = m.scope
        m.scope, m.node = next((one for one in m.modules if one.source is place.source), scope), place.node
        try:
            if _is_callback(value) and is_library:
                call_back(m, value)
            elif not m.facts.trusts_unseen_code():
                m.events.append(
                    Doubt(_unseen_cause(m, "uses a profiler that it can reach"), [], escapes=True)
                )
        finally:
            m.scope, m.node = scope, node


def skip_call(m: Machine, values: list[Value], cause: Cause) -> Unknown:
    """The program's own code, which the reader cannot follow."""
    if reaches_profiler(m, values):
        m.events.append(Doubt(cause, [], escapes=True))
    return m.unknown(holds=held(values[1:]))


def _use_held(m: Machine, value: Unknown) -> None:
    if value.kind == "stale" and m.skipping:
        raise Abandon
    if value.holds:
        is_own = value.cause.subject is not None and value.cause.key != HARMLESS
        hand_over(m, value.holds, value.cause if is_own or m.facts.trusts_unseen_code() else None)


def outside_result(m: Machine, library: str, arguments: Arguments, name: str) -> Value:
    """Hand over the arguments of a call that has no model, and make its result."""
    values = arguments.values()
    m.outside_calls += 1
    if name.startswith("add_") and hasattr(arguments.get(0), "handed_over"):
        # Such a function adds its own flags to a parser, and returns it.
        arguments.get(0).handed_over(m, Cause(m.here()))
        return arguments.get(0)
    result = m.unknown(library=library)
    result.present = name[:1].isupper()
    if libraries.is_silent(library):
        return result
    if not libraries.is_trusted(library):
        hand_over(m, values)
        result.holds = () if m.facts.trusts_unseen_code() else held(values)
    else:
        hand_to_library(m, values)
        if libraries.changes_arguments(library, name):
            forget(m, values, Cause(m.here()))
        if libraries.is_standard(library):
            result.holds = held(values)
    work.note_call(m, library, name)
    return result


def call(m: Machine, callee: Unknown, arguments: Arguments) -> Value:
    if isinstance(callee, External):
        return libraries.call(m, callee, arguments)
    if work.is_model(m, callee):
        return work.run_model(m, callee, arguments)
    _use_held(m, callee)
    return outside_result(m, callee.library, arguments, "")


def call_method(m: Machine, receiver: Unknown, name: str, arguments: Arguments) -> Value:
    if name in ("get", "pop", "setdefault") and receiver.name and isinstance(arguments.get(0), str):
        return part_of(m, receiver, arguments.get(0))
    if receiver.holds and (name in _CHANGING_METHODS or not all(map(_is_container, receiver.holds))):
        _use_held(m, receiver)
    from ..libraries.pytorch.tensors import method

    result = method(m, receiver, name, arguments)
    if result is MISSING and work.is_model_name(name):
        return work.run_model(m, receiver, arguments)
    if result is MISSING:
        result = outside_result(m, receiver.library, arguments, name)
        result.holds = held([result, receiver])
    return result


def _is_container(value: Value) -> bool:
    return isinstance(value, (List, Dict)) and not held(value.slots.values())


def attribute(m: Machine, value: Unknown, name: str) -> Value:
    if isinstance(value, External):
        return libraries.external(m, f"{value.path}.{name}")
    if value.fields and name in value.fields:
        return value.fields[name]
    if name == "shape" and value.shape is not None and value.kind == "data":
        return value.shape
    return part_of(m, value, name)


def subscript(m: Machine, value: Unknown, key: Value) -> Value:
    if isinstance(value, External) and (value.library == "typing" or value.truth):
        return value
    if value.kind == "data":
        from ..libraries.pytorch.tensors import index

        return index(m, value, key)
    return part_of(m, value, key)


def store(m: Machine, target: Unknown, key: Value, value: Value) -> None:
    _use_held(m, target)
    if target.name and isinstance(key, (str, int)) and is_plain(value):
        # What --set gave was the value before this assignment.
        if f"values.{target.name}.{key}" in m.facts.given and target.kind != "stale":
            name = ("value", f"{target.name}.{key}")
            m.write(m.world, name, join(value, part_of(m, target, key), Cause(m.here())))
    elif libraries.is_trusted(target.library):
        hand_to_library(m, [value])
    else:
        hand_over(m, [value])


def patch(m: Machine, target: External, name: str, value: Value) -> None:
    path = f"{target.path}.{name}"
    if path.startswith("torch.profiler.profile.") or path.startswith("torch.profiler.profiler."):
        m.doubt("the profiler's own code is replaced at {here}")
    m.write(m.world, ("patched", path), value)
    if target.truth is None or isinstance(value, (Function, Bound, Decorated)):
        hand_to_library(m, [value])


def enter(m: Machine, manager: Unknown) -> Value:
    _use_held(m, manager)
    return manager


def decorate(m: Machine, decorator: Unknown, target: Value) -> Value:
    """Nothing says how often, or with what, a function inside an unknown decorator is called."""
    if isinstance(decorator, Choice):
        return calls.invoke(m, decorator, target)
    if isinstance(decorator, External) and libraries.has_model(decorator.path):
        return calls.invoke(m, decorator, target)
    if libraries.is_transparent_decorator(decorator) or isinstance(target, Class):
        return target
    if m.facts.trusts_unseen_code():
        return target
    cause = _unseen_cause(m, "changes how its function is called")

    def wrapper(m: Machine, arguments: Arguments) -> Value:
        result = m.fork([lambda: calls.call(m, target, arguments), lambda: Unknown(cause)], cause)
        batches.maybe_work(m, batches.COMPUTATION)
        return result

    m.decorated.append((target, cause))
    return Decorated(target, wrapper)
