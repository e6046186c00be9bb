"""What outside code may do with what it is handed.

A known library calls the functions that it is given, and leaves the program's objects as they are. Other code
may also change those objects, and call anything that they lead to.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from ..flow.events import Doubt
from ..flow.facts import HARMLESS
from ..flow.signals import Ended, Raise, Signal
from ..flow.widening import widen
from ..machine import Machine
from ..project.syntax import mentions
from ..runtime import containers, iteration
from ..runtime.iteration import Iterator
from ..runtime.models import Modelled, Native
from ..values.contents import defined
from ..values.lattice import held
from ..values.objects import (
    LENGTH,
    REST,
    Arguments,
    Bound,
    Class,
    Dict,
    Function,
    Instance,
    List,
    Mutable,
    Scope,
    is_plain,
)
from ..values.unknown import MISSING, Cause, Unknown, Value
from .inert import find_effects
from .reach import is_profiler, reachable, reaches_profiler


def unseen_cause(m: Machine, effect: str) -> Cause:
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
        if isinstance(target, (Class, Scope)):
            for key, old in list(target.slots.items()):
                if is_plain(old) and isinstance(key, str) and not key.startswith("__"):
                    m.write(target, key, vague(key, old))
        elif isinstance(target, List):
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


def _changes_of_watcher(m: Machine, function: Value) -> list[tuple[Instance, str]] | None:
    """What a function that loops until it is told to stop, as a thread's does, may change meanwhile."""
    inner = function.function if isinstance(function, Bound) else function
    if not isinstance(inner, Function) or reaches_profiler(m, [function]):
        return None
    return find_effects(m, function, (inner.name,))


def call_back(m: Machine, function: Value, subject: str = "") -> None:
    """Outside code may call `function` any number of times, now or later."""
    if m.assumes_set_up or any(running is function for running, _ in m.stack):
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
            m, lambda: m.then(lambda: m.call(function, arguments), (Raise,), ignore_errors), lost
        )
    finally:
        m.inside_model -= 1
    del m.pending[pending:]
    if isinstance(path.signal, Ended) and (kept := _changes_of_watcher(m, function)) is not None:
        path.events = []
        changed += kept
        for owner, name in kept:
            forget(m, [owner.slots.get(name)], lost)
            m.write(owner, name, Unknown(lost))
    for target, key in changed:
        if target is not m.world:
            target.volatile = {**(target.volatile or {}), key: lost}
    if path.events:
        m.events.append(Doubt(cause, path.events, escapes=True))


def _is_callback(value: Value) -> bool:
    if isinstance(value, Instance):
        return defined(value.cls, "__call__") is not MISSING
    return isinstance(value, (Function, Bound, Native)) or hasattr(value, "do_call")


def _direct(m: Machine, values: Iterable[Value]) -> list[Value]:
    """The values, and those in their plain containers."""
    found = {id(value): value for value in held(values)}
    queue = list(found.values())
    for value in queue:
        if isinstance(value, (List, Dict)):
            m.steps += len(value.slots) >> 4
            queue += [
                found.setdefault(id(one), one) for one in held(value.slots.values()) if id(one) not in found
            ]
    return queue


def expose(m: Machine, value: Value, is_library: bool) -> None:
    m.outside.exposed.setdefault(id(value), (value, m.here(), is_library))


def expose_subclasses(m: Machine, values: Iterable[Value]) -> None:
    """A library may call the methods of an object that derives from its class, such as a log handler."""
    for value in values:
        if isinstance(value, Instance) and any(
            not getattr(base, "path", "torch.").startswith(("torch.", "builtins."))
            for base in value.cls.order
        ):
            for method in value.cls.slots.values():
                if isinstance(method, Function) and mentions(method.node) & {"step", "start", "stop"}:
                    hand_to_library(m, [Bound(method, value)])


def _draw_if_any(iterator: Iterator, m: Machine, arguments: Arguments) -> Value:
    return iteration.next_item(m, iterator, None)


def hand_to_library(m: Machine, values: Iterable[Value]) -> None:
    for value in _direct(m, values):
        if is_profiler(value):
            escape(m)
        elif isinstance(value, Iterator):
            call_back(m, Native(partial(_draw_if_any, value), value))
        elif _is_callback(value):
            call_back(m, value)
            expose(m, value, is_library=True)


def hand_over(m: Machine, values: Iterable[Value], cause: Cause | None = None) -> None:
    """`cause` is given where the values are the program's own, and only which one is meant is unknown."""
    objects = held(values)
    if not objects:
        return
    if any(map(is_profiler, _direct(m, objects))) and cause is None:
        escape(m)
    elif cause is None and m.trusts_unseen_code():
        hand_to_library(m, objects)
    elif reaches_profiler(m, objects):
        m.events.append(
            Doubt(cause or unseen_cause(m, "uses a profiler that it can reach"), [], escapes=True)
        )
    else:
        hand_to_library(m, objects)
        forget(m, objects, cause or unseen_cause(m, "changes what it is handed"))
        for value in objects:
            expose(m, value, is_library=False)


def check_exposed(m: Machine, by_libraries: bool = True) -> None:
    """What outside code has kept may have come to reach a profiler."""
    node = m.node
    kept = [one for one in m.outside.exposed.values() if by_libraries or not one[2]] if m.profilers else []
    if not any(map(is_profiler, reachable(m, [value for value, _, _ in kept]))):
        return
    for value, place, is_library in kept:
        if not any(map(is_profiler, reachable(m, [value]))):
            continue
        scope = m.scope
        m.scope, m.node = next((one for one in m.modules if one.source is place.source), scope), place.node
        try:
            if _is_callback(value) and is_library:
                call_back(m, value)
            elif not m.trusts_unseen_code():
                m.events.append(Doubt(unseen_cause(m, "uses a profiler that it can reach"), [], escapes=True))
        finally:
            m.scope, m.node = scope, node
