"""Generators. One is resumed by running its body again, straight to the `yield` where it stopped."""

from __future__ import annotations

import ast

from ..flow.signals import Exhausted, Raise, Return, Signal, Yielded
from ..limits import Halt
from ..machine import Machine
from ..project.syntax import encloses
from ..runtime import errors, iteration
from ..runtime.derive import over
from ..runtime.iteration import Iterator
from ..values.objects import Arguments, Function, Scope, Slot
from ..values.unknown import Choice, Unknown, Value
from . import frames

# In the generator's scope: its `yield`, or "new", or "done".
_AT = Slot()
_SENT = Slot()


class Generator(Iterator):
    def __init__(self, m: Machine, function: Function, scope: Scope) -> None:
        super().__init__()
        self.function = function
        self.scope = self.slots["scope"] = scope
        m.write(scope, _AT, "new")
        self.last_event = 0
        m.generators.append(self)

    @property
    def is_suspended(self) -> bool:
        return self.scope.slots.get(_AT, "done") not in ("new", "done")

    def draw(self, m: Machine) -> Value:
        return self.resume(m, self.scope.slots[_AT], None)

    def throw(self, m: Machine, exception: Value) -> Value:
        return self.resume(m, self.scope.slots[_AT], exception)

    def resume(self, m: Machine, at: Value, thrown: Value) -> Value:
        if isinstance(at, Choice):
            return over(m, at, lambda option: self.resume(m, option, thrown))
        if isinstance(at, Unknown):
            raise Halt("it is not known where the generator that is used at {here} has stopped")
        if at == "done" or (at == "new" and thrown is not None):
            m.write(self.scope, _AT, "done")
            raise Exhausted

        def body() -> Value:
            m.resuming, m.thrown = at if isinstance(at, ast.AST) else None, thrown
            return frames.run_body(m, self.function, self.scope)

        def after(signal: Signal | None, _: Value) -> Value:
            if isinstance(signal, Yielded):
                self.last_event = len(m.events)
                return signal.value
            m.write(self.scope, _AT, "done")
            raise signal if isinstance(signal, Raise) else Exhausted

        return m.then(body, (Yielded, Return, Raise), after)

    def close(self, m: Machine) -> None:
        def after(signal: Signal | None, _: Value) -> None:
            if isinstance(signal, Raise) and not errors.is_a(signal.value, "GeneratorExit"):
                raise signal

        m.then(lambda: self.throw(m, errors.new_exception(m, "GeneratorExit")), (Exhausted, Raise), after)

    def do_close(self, m: Machine, arguments: Arguments) -> None:
        self.close(m)

    def do_send(self, m: Machine, arguments: Arguments) -> Value:
        m.write(self.scope, _SENT, arguments.get(0))
        return iteration.next_item(m, self)


def encloses_any(block: list[ast.stmt], inner: ast.AST) -> bool:
    return any(encloses(statement, inner) for statement in block)


def _arrive(m: Machine) -> None:
    thrown, m.resuming, m.thrown = m.thrown, None, None
    if thrown is not None:
        signal = Raise(thrown, m.here(), is_explicit=True)
        raise signal


def evaluate_yield(m: Machine, node: ast.Yield) -> Value:
    if m.resuming is node:
        sent = m.scope.slots.get(_SENT)
        if sent is not None:
            m.write(m.scope, _SENT, None)
        _arrive(m)
        return sent
    value = m.evaluate(node.value) if node.value else None
    m.write(m.scope, _AT, node)
    raise Yielded(value)


def evaluate_yield_from(m: Machine, node: ast.YieldFrom) -> Value:
    if m.resuming is node:
        inner = m.scope.slots[node]
        if isinstance(inner, Generator) and m.thrown is not None:
            thrown, m.resuming = m.thrown, None
            m.then(lambda: inner.throw(m, thrown), (Exhausted,), lambda signal, _: None)
            return m.unknown()
        _arrive(m)
    else:
        m.write(m.scope, node, iteration.iterate(m, m.evaluate(node.value)))

    def after(signal: Signal | None, item: Value) -> Value:
        if signal is not None:
            return m.unknown()
        m.write(m.scope, _AT, node)
        raise Yielded(item)

    return m.then(lambda: iteration.draw(m, m.scope.slots[node]), (Exhausted,), after)
