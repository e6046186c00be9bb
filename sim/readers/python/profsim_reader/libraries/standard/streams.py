"""Iterators that draw from other iterators."""

from __future__ import annotations

import ast
from typing import Callable

from ...language.comprehensions import lazy_with
from ...machine import Machine
from ...runtime import iteration, operators
from ...runtime.iteration import Iterator
from ...values.objects import Arguments
from ...values.unknown import MISSING, Value, expect


class Stream(Iterator):
    """`step` makes each item. What it reads and writes is in the slots."""

    def __init__(self, step: Callable[[Machine, Stream], Value], **slots: Value) -> None:
        super().__init__()
        self.step = step
        self.slots.update(slots)

    def draw(self, m: Machine) -> Value:
        return self.step(m, self)

    def count(self, m: Machine, stride: Value = 1) -> Value:
        index = self.slots["index"]
        m.write(self, "index", operators.binary(m, ast.Add, index, stride))
        return index

    def upstream(self, m: Machine) -> Value:
        return iteration.draw(m, self.slots["source"])


def enumerated(m: Machine, arguments: Arguments) -> Value:
    def step(m: Machine, stream: Stream) -> Value:
        item = stream.upstream(m)
        return stream.count(m), item

    source = iteration.iterate(m, arguments.get(0, "iterable"))
    return Stream(step, source=source, index=arguments.get(1, "start", 0))


def zipped(m: Machine, arguments: Arguments) -> Value:
    if arguments.more or not arguments.positional:
        return MISSING if arguments.more else ()
    sources = tuple(iteration.iterate(m, source) for source in arguments.positional)
    return Stream(lambda m, stream: tuple([iteration.draw(m, one) for one in sources]), sources=sources)


def mapped(m: Machine, arguments: Arguments) -> Value:
    function, source = arguments.get(0), zipped(m, arguments.replace(arguments.positional[1:]))
    if source is MISSING:
        return MISSING
    return Stream(
        lambda m, one: m.invoke(function, *expect(one.upstream(m), tuple)), source=source, function=function
    )


def filtered(m: Machine, arguments: Arguments) -> Value:
    test = "item" if arguments.get(0) is None else "keep(item)"
    return lazy_with(
        m, f"(item for item in source if {test})", keep=arguments.get(0), source=arguments.get(1)
    )
