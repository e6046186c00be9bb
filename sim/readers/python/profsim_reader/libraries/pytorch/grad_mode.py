"""no_grad and its kin, which give a batch its phase."""

from __future__ import annotations

import ast

from ...flow.signals import Exhausted, Raise, Signal
from ...language.generators import Generator
from ...machine import Machine
from ...runtime import collecting, operators
from ...runtime.models import Decorated, Modelled
from ...values.objects import Arguments, is_plain
from ...values.unknown import Unknown, Value
from ..standard.streams import Stream


class GradMode(Modelled):
    def __init__(self, enabled: Value, before: Value = None) -> None:
        super().__init__()
        self.enabled = enabled
        # set_grad_enabled acts as it is made.
        self.before = before
        self.slots["outer"] = ()

    def do_enter(self, m: Machine, arguments: Arguments) -> None:
        outer = m.world.slots["grad"] if self.before is None else self.before
        m.write(self, "outer", (outer, self.slots["outer"]))
        m.write(m.world, "grad", self.enabled)

    def do_exit(self, m: Machine, arguments: Arguments) -> None:
        outer, rest = collecting.unpack(m, self.slots["outer"], 2)
        m.write(m.world, "grad", outer)
        m.write(self, "outer", rest)

    def do_call(self, m: Machine, arguments: Arguments) -> Value:
        from ..standard.contexts import as_decorator

        if self.before is not None:
            m.write(m.world, "grad", self.before)
        plain = as_decorator(lambda m: GradMode(self.enabled), arguments.get(0))

        def resume(m: Machine, stream: Stream) -> Value:
            outer = m.world.slots["grad"]

            def restore(signal: Signal | None, item: Value) -> Value:
                m.write(m.world, "grad", outer)
                if signal is not None:
                    raise signal
                return item

            m.write(m.world, "grad", self.enabled)
            return m.then(lambda: stream.upstream(m), (Exhausted, Raise), restore)

        def call(m: Machine, given: Arguments) -> Value:
            """A generator is in this mode each time that it runs."""
            result = plain.do_call(m, given)
            return Stream(resume, source=result) if isinstance(result, Generator) else result

        return Decorated(arguments.get(0), call)


def make_grad_mode(enabled: bool, m: Machine, arguments: Arguments) -> Value:
    first = arguments.get(0, "mode", True)
    if not is_plain(first) and not isinstance(first, Unknown):
        return GradMode(enabled).do_call(m, arguments)
    return GradMode(enabled if first is True else operators.unary(m, ast.Not, first))
