"""Running the program's hooks in the order that the core gives for a trainer."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Callable

from ...flow.events import Doubt, Repeat
from ...flow.signals import Exhausted
from ...machine import Machine
from ...messages import Json
from ...outside import handing
from ...outside.reach import reachable, reaches_profiler
from ...project.syntax import mentions
from ...runtime import comparisons, errors, iteration, members, operators
from ...runtime.models import Modelled
from ...values.objects import Class, Function, Instance, Range
from ...values.unknown import MISSING, Cause, Unknown, Value

STOPS_EARLY = "values.stops_early"


class Progress(Modelled):
    """A trainer's counters, as its hooks see them."""

    def count(self, m: Machine, name: str) -> None:
        m.write(self, name, operators.binary(m, ast.Add, self.slots[name], 1))


def _run(m: Machine, entries: list[Json], perform: Callable[[str], None], cause: Cause) -> None:
    node = m.node
    for entry in entries:
        m.node = node
        if isinstance(entry, str):
            perform(entry)
        else:
            _repeat(m, entry, perform, cause)


def _repeat(m: Machine, entry: Json, perform: Callable[[str], None], cause: Cause) -> None:
    node = m.node
    count = Unknown(cause) if entry["repeat"] is None else entry["repeat"]
    rounds = iteration.iterate(m, Range(0, count, 1))

    def one_round() -> None:
        m.node = node
        iteration.draw(m, rounds)
        _run(m, entry["calls"], perform, cause)

    m.then(lambda: m.run_loop(m.here(), one_round), (Exhausted,), lambda *_: None)


def run_hooks(m: Machine, order: Json, perform: Callable[[str], None], outline: list[Json]) -> None:
    """`order` is the core's answer, or a cause. Without an order, `outline` lists what may follow."""
    if isinstance(order, dict) and "fail" in order:
        refusal = errors.new_exception(m, "ValueError", order["fail"])
        refusal.slots[errors.FROM_TRAINER] = True
        errors.throw(m, refusal)
    if isinstance(order, dict) and "hooks" in order:
        _run(m, order["hooks"], perform, Cause(m.here()))
        return
    cause = order if isinstance(order, Cause) else Cause(m.here(), order["unknown"], order.get("set"))
    m.events.append(Doubt(cause, [Repeat(2, [])]))
    _run(m, outline, perform, cause)


def own_methods(owner: Value) -> dict[str, Function]:
    classes = (
        [cls for cls in reversed(owner.cls.order) if isinstance(cls, Class)]
        if isinstance(owner, Instance)
        else []
    )
    return {
        name: one for cls in classes for name, one in cls.named_slots().items() if isinstance(one, Function)
    }


def own_hook(m: Machine, owner: Value, name: str) -> Value:
    """The hook, if the program defines it."""
    if not isinstance(owner, Instance):
        return MISSING
    return owner.slots[name] if name in owner.slots else members.special(m, owner, name, own_only=True)


def expose_untimed(m: Machine, owners: list[Value], is_untimed: Callable[[str], bool]) -> None:
    """Hooks whose timing is not modelled may run at any time."""
    for owner in owners:
        for name, function in own_methods(owner).items():
            if is_untimed(name):
                outer = m.scope, m.node
                m.scope, m.node = function.scope.module, function.node
                subject = f"{name} ({{here}}) uses a profiler, and when the trainer calls it is not modelled"
                handing.call_back(m, own_hook(m, owner, name), subject)
                m.scope, m.node = outer


def may_stop_early(m: Machine, what: str) -> Cause | None:
    if m.facts.get(STOPS_EARLY) is False:
        return None
    return Cause(m.here(), f"whether {what} ends the run early (false if it does not)", STOPS_EARLY)


def may_resume(m: Machine, checkpoint: Value) -> Cause | None:
    answer = comparisons.truth(m, checkpoint)
    if answer is True:
        return Cause(m.here(), "the run at {here} resumes from a checkpoint, whose step is not known")
    if answer is False or m.facts.get("values.resumes") is False:
        return None
    return Cause(
        m.here(), "whether the run at {here} resumes from a checkpoint (false if not)", "values.resumes"
    )


def beside_safe_callback(m: Machine, safe: Sequence[Value], parts: list[Value]) -> list[Cause]:
    """The core runs such a job whole, so the program's own hooks must have no say in it."""
    own = [part for part in parts if isinstance(part, Instance)]
    functions = [one for one in reachable(m, [part.cls for part in own]) if isinstance(one, Function)]
    words = {word for function in functions for word in mentions(function.node)}
    if len(safe) > 1 or reaches_profiler(
        m, [*functions, *(one for one in own if " trainer" not in one.slots)]
    ):
        return [Cause(m.here(), "another profiler may run beside the ProfilerCallback at {here}")]
    if words & {"should_epoch_stop", "should_evaluate"}:
        return [Cause(m.here(), "a callback changes the course of the run at {here}, which is not modelled")]
    stop = may_stop_early(m, "a callback of the program's") if "should_training_stop" in words else None
    return [stop] if stop else []
