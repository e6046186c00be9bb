"""contextlib."""

from __future__ import annotations

from functools import partial
from typing import Callable

from ...flow.signals import Exhausted, Raise, Signal
from ...language import calls, cleanup, generators
from ...limits import Halt
from ...machine import Machine
from ...outside.library import Library
from ...runtime import comparisons, errors
from ...runtime.derive import over
from ...runtime.models import Decorated, Modelled, Native
from ...values.objects import Arguments, Instance
from ...values.unknown import MISSING, Choice, Value

LIBRARY = Library()
model = partial(LIBRARY.model, "contextlib")


def as_decorator(make_manager: Callable[[Machine], Value], function: Value, *holds: Value) -> Decorated:
    def wrapper(m: Machine, arguments: Arguments) -> Value:
        manager = make_manager(m)
        cleanup.enter(m, manager)
        return cleanup.within(m, manager, lambda: m.call(function, arguments))

    decorated = Decorated(function, wrapper)
    decorated.slots["holds"] = holds
    return decorated


class Plain(Modelled):
    """A manager that does nothing, but for swallowing `suppressed`, and calling `closer` at the end."""

    def __init__(self, value: Value, suppressed: tuple[Value, ...] = (), closer: str = "") -> None:
        super().__init__()
        self.slots["enter_result"] = value
        self.suppressed = suppressed
        self.closer = closer

    def do_enter(self, m: Machine, arguments: Arguments) -> Value:
        return self.slots["enter_result"]

    def do_exit(self, m: Machine, arguments: Arguments) -> Value:
        if self.closer:
            calls.invoke_method(m, self.slots["enter_result"], self.closer)
        return arguments.get(1) is not None and errors.catches(self.suppressed, arguments.get(1))

    def do_call(self, m: Machine, arguments: Arguments) -> Value:
        return arguments.get(0)


class FromGenerator(Modelled):
    def __init__(self, m: Machine, function: Value, arguments: Arguments) -> None:
        super().__init__()
        self.again: Callable[[Machine], Value] = lambda m: FromGenerator(m, function, arguments)
        self.slots["generator"] = m.call(function, arguments)

    def _generator(self) -> generators.Generator:
        generator = self.slots["generator"]
        if not isinstance(generator, generators.Generator):
            raise Halt("the context manager at {here} is not made from a generator that can be followed")
        return generator

    def do_enter(self, m: Machine, arguments: Arguments) -> Value:
        def after(signal: Signal | None, value: Value) -> Value:
            if signal:
                errors.throw(m, errors.new_exception(m, "RuntimeError", "generator didn't yield"))
            return value

        return m.then(lambda: self._generator().draw(m), (Exhausted,), after)

    def do_exit(self, m: Machine, arguments: Arguments) -> Value:
        exception = arguments.get(1)

        def after(signal: Signal | None, _: Value) -> Value:
            if signal is None:
                errors.fail(m, "RuntimeError", "generator didn't stop")
            if isinstance(signal, Raise) and signal.value is not exception:
                raise signal
            return isinstance(signal, Exhausted)

        # Only the generator's own `finally` and `with` run while an error is on its way out.
        outer, m.cleaning_up = m.cleaning_up, 0
        try:
            return m.then(lambda: self._generator().throw(m, exception), (Exhausted, Raise), after)
        finally:
            m.cleaning_up = outer

    def do_call(self, m: Machine, arguments: Arguments) -> Value:
        return as_decorator(self.again, arguments.get(0), self)


class ExitStack(Modelled):
    def __init__(self, exits: Value = ()) -> None:
        super().__init__()
        # Nested pairs, the latest first.
        self.slots["exits"] = exits

    def _push(self, m: Machine, leave: Value) -> None:
        m.write(self, "exits", (leave, self.slots["exits"]))

    def _push_manager(self, m: Machine, manager: Value) -> None:
        self._push(m, Native(lambda m, given: cleanup.leave(m, manager, given.get(0)), manager))

    def do_enter(self, m: Machine, arguments: Arguments) -> Value:
        return self

    def do_enter_context(self, m: Machine, arguments: Arguments) -> Value:
        value = cleanup.enter(m, arguments.get(0))
        self._push_manager(m, arguments.get(0))
        return value

    def do_push(self, m: Machine, arguments: Arguments) -> Value:
        leaver = arguments.get(0)
        if isinstance(leaver, (Modelled, Instance)):
            self._push_manager(m, leaver)
        else:
            self._push(m, Native(lambda m, given: m.invoke(leaver, None, given.get(0), None), leaver))
        return leaver

    def do_callback(self, m: Machine, arguments: Arguments) -> Value:
        function, rest = arguments.get(0), arguments.replace(arguments.positional[1:])
        self._push(m, Native(lambda m, _: m.call(function, rest) and None, *arguments.values()))
        return function

    def do_pop_all(self, m: Machine, arguments: Arguments) -> Value:
        other = ExitStack(self.slots["exits"])
        m.write(self, "exits", ())
        return other

    def _unwind(self, m: Machine, exits: Value, exception: Value) -> Value:
        """Returns the exception that is left."""
        if isinstance(exits, Choice):
            return over(m, exits, lambda option: self._unwind(m, option, exception))
        if not isinstance(exits, tuple):
            m.invoke(exits)
        if not isinstance(exits, tuple) or not exits:
            return exception
        result = m.invoke(exits[0], exception)
        is_swallowed = exception is not None and comparisons.truth(m, result) is True
        return self._unwind(m, exits[1], None if is_swallowed else exception)

    def do_exit(self, m: Machine, arguments: Arguments) -> Value:
        exits = self.slots["exits"]
        m.write(self, "exits", ())
        return self._unwind(m, exits, arguments.get(1)) is None

    def do_close(self, m: Machine, arguments: Arguments) -> None:
        self.do_exit(m, arguments.replace([]))


@model("nullcontext")
def _null_context(m: Machine, arguments: Arguments) -> Value:
    manager = Plain(arguments.get(0, "enter_result"))
    manager.type_path = "contextlib.nullcontext"
    return manager


model("redirect_stdout redirect_stderr")(lambda m, arguments: Plain(arguments.get(0)))
model("suppress")(lambda m, arguments: Plain(None, tuple(arguments.positional)))
model("closing")(lambda m, arguments: Plain(arguments.get(0), closer="close"))
model("ExitStack")(lambda m, arguments: ExitStack())


@model("contextmanager")
def _context_manager(m: Machine, arguments: Arguments) -> Value:
    function = arguments.get(0)
    return Decorated(function, lambda m, given: FromGenerator(m, function, given))


def _inherited(m: Machine, receiver: Value, base: str, name: str) -> Value:
    if base.endswith(".ExitStack"):
        return MISSING
    if name == "__call__":
        return Native(lambda m, given: as_decorator(lambda m: receiver, given.get(0), receiver), receiver)
    return Native(lambda m, arguments: receiver, receiver) if name == "__enter__" else MISSING


LIBRARY.inherited = _inherited
