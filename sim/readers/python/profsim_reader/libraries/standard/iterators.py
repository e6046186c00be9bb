"""itertools."""

from __future__ import annotations

import ast
from functools import partial

from ...flow.paths import Arm
from ...flow.signals import Exhausted, Signal
from ...language import expressions
from ...language.comprehensions import lazy_with
from ...machine import Machine
from ...outside.library import Library
from ...runtime import collecting, comparisons, containers, iteration, lengths, operators
from ...values.contents import known_items
from ...values.objects import Arguments, Range
from ...values.unknown import MISSING, Truth, Unknown, Value
from .streams import Stream, zipped

LIBRARY = Library()
model = partial(LIBRARY.model, "itertools")


class _Ended(Signal):
    """The source has ended while items were being skipped."""


def _stop_unless(m: Machine, answer: Truth) -> None:
    if answer is False:
        raise Exhausted
    if answer is not True:
        m.perhaps(Exhausted(), answer)


def _translate(m: Machine, body: Arm, caught: type[Signal], raised: type[Signal]) -> None:
    def after(signal: Signal | None, _: Value) -> None:
        if signal is not None:
            raise raised

    m.then(body, (caught,), after)


def _skip(m: Machine, stream: Stream, count: Value) -> None:
    def skip_one(_: Value) -> None:
        _translate(m, lambda: stream.upstream(m), Exhausted, _Ended)

    if count != 0:
        _translate(m, lambda: iteration.for_each(m, Range(0, count, 1), skip_one), _Ended, Exhausted)


@model("count")
def _count(m: Machine, arguments: Arguments) -> Value:
    stride = arguments.get(1, "step", 1)
    return Stream(lambda m, stream: stream.count(m, stride), index=arguments.get(0, "start", 0))


@model("repeat")
def _repeat(m: Machine, arguments: Arguments) -> Value:
    item, times = arguments.get(0, "object"), arguments.get(1, "times")
    if times is None:
        return Stream(lambda m, stream: item, item=item)
    source = iteration.iterate(m, Range(0, times, 1))
    return Stream(lambda m, stream: (stream.upstream(m), item)[1], source=source, item=item)


@model("islice")
def _islice(m: Machine, arguments: Arguments) -> Value:
    cut = slice(*arguments.positional[1:])
    start, stride = cut.start or 0, cut.step or 1
    gap = operators.binary(m, ast.Sub, stride, 1)

    def step(m: Machine, stream: Stream) -> Value:
        index = stream.count(m)
        position = operators.binary(m, ast.Add, start, operators.binary(m, ast.Mult, index, stride))
        is_first = start != gap and comparisons.equal(m, index, 0)
        has_more = cut.stop is None or comparisons.ordered(m, ast.Lt, position, cut.stop)
        if has_more is False and (start, stride) != (0, 1) and not stream.slots.get("has_ended"):
            # islice() draws up to its start, or on to its stop, before it finds that it has nothing to give.
            m.write(stream, "has_ended", True)
            drawn = operators.binary(m, ast.Sub, position, gap)
            _skip(
                m,
                stream,
                start
                if comparisons.equal(m, index, 0) is True
                else operators.binary(m, ast.Sub, cut.stop, drawn),
            )
        _stop_unless(m, has_more)
        if isinstance(is_first, bool):
            _skip(m, stream, start if is_first else gap)
        else:
            m.fork([lambda: _skip(m, stream, start), lambda: _skip(m, stream, gap)], is_first)
        return stream.upstream(m)

    return Stream(step, source=iteration.iterate(m, arguments.get(0)), index=0)


@model("cycle")
def _cycle(m: Machine, arguments: Arguments) -> Value:
    source = arguments.get(0)
    if isinstance(source, Unknown):
        return Stream(lambda m, stream: iteration.unknown_item(m, source), source=source)
    items = collecting.to_list(m, source)
    count = lengths.length(m, items)

    def step(m: Machine, stream: Stream) -> Value:
        return containers.item_at(m, items, operators.binary(m, ast.Mod, stream.count(m), count))

    return () if count == 0 else Stream(step, items=items, index=0)


@model("chain.from_iterable")
def _flatten(m: Machine, arguments: Arguments) -> Value:
    return lazy_with(m, "(item for part in parts for item in part)", parts=arguments.get(0))


@model("chain")
def _chain(m: Machine, arguments: Arguments) -> Value:
    return MISSING if arguments.more else _flatten(m, arguments.replace([tuple(arguments.positional)]))


@model("product")
def _product(m: Machine, arguments: Arguments) -> Value:
    repeat = arguments.named.get("repeat", 1)
    if arguments.more or not isinstance(repeat, int) or not 0 < len(arguments.positional) * repeat < 10:
        return MISSING
    pools = [one if isinstance(one, Range) else collecting.to_list(m, one) for one in arguments.positional]
    named = {f"pool{index}": pool for index, pool in enumerate(pools * repeat)}
    items = "".join(f"of_{name}, " for name in named)
    return lazy_with(m, f"(({items}) {' '.join(f'for of_{name} in {name}' for name in named)})", **named)


@model("takewhile")
def _take_while(m: Machine, arguments: Arguments) -> Value:
    def step(m: Machine, stream: Stream) -> Value:
        item = stream.upstream(m)
        answer = comparisons.truth(m, m.invoke(stream.slots["keep"], item))
        _stop_unless(m, expressions.settle(m, answer, m.node))
        return item

    return Stream(step, source=iteration.iterate(m, arguments.get(1)), keep=arguments.get(0))


@model("starmap")
def _starmap(m: Machine, arguments: Arguments) -> Value:
    return lazy_with(m, "(apply(*item) for item in source)", apply=arguments.get(0), source=arguments.get(1))


@model("zip_longest")
def _zip_longest(m: Machine, arguments: Arguments) -> Value:
    known = [items for items in map(known_items, arguments.positional) if items is not None]
    if len(known) < len(arguments.positional) or arguments.more:
        return MISSING
    longest, fill = max(map(len, known), default=0), arguments.named.get("fillvalue")
    return zipped(m, arguments.replace([(*items, *[fill] * (longest - len(items))) for items in known]))
