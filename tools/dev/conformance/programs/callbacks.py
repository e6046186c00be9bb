"""A trainer's callback that drives a torch profiler."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from programs.draft import Draft, lines, under
from programs.holders import profiled
from programs.profilers import profiler
from programs.values import number


@dataclass(frozen=True)
class Hooks:
    """A trainer's callback class. Each hook is a signature, with the usual choice first."""

    base: str
    starts: list[str]
    steps: list[str]
    stops: list[str]
    counters: list[str]
    """What a stepping hook can count by."""


def hook(draft: Draft, signatures: list[str], body: str) -> str:
    by_name = {signature.split("(")[0]: signature for signature in signatures}
    return under(f"def {draft.pick('hook', by_name, plain_chance=0.4)}", body)


def guarded(draft: Draft, hooks: Hooks, step: str) -> str:
    if draft.takes_unknown(0.8):
        draft.program.forms.add("unknowable: a hook on chance")
        return under("if random.random() < 0.6", step)
    if not draft.maybe(0.25, "a guard in a hook"):
        return step
    test = draft.rng.choice(["% {} == 0", ">= {}", "< 3 * {}"]).format(
        number(draft, draft.rng.randint(2, 3), "every")
    )
    return under(f"if {draft.rng.choice(hooks.counters)} {test}", step)


def owning_methods(draft: Draft, hooks: Hooks) -> str:
    """Hooks that make, start, step and stop `self.tracer`."""
    methods = [
        hook(draft, hooks.starts, f"self.tracer = {profiler(draft).construction}\nself.tracer.start()"),
        hook(draft, hooks.steps, guarded(draft, hooks, "self.tracer.step()")),
        ""
        if draft.maybe(0.06, "a callback that never stops")
        else hook(draft, hooks.stops, "self.tracer.stop()"),
    ]
    return lines(*methods)


def owning_callback(draft: Draft, hooks: Hooks, run: Callable[[str], str]) -> str:
    """`run` writes the statements that train with the given callback."""
    draft.program.forms.add("a callback that owns the profiler")
    name = draft.name("Tracing")
    draft.define("$text", text=under(f"class {name}({hooks.base})", owning_methods(draft, hooks)))
    return run(f"{name}()")


def stepping_callback(draft: Draft, hooks: Hooks, run: Callable[[str], str]) -> str:
    draft.program.forms.add("a block around the trainer")
    name = draft.name("Stepping")

    def definition(variable: str, step: str) -> str:
        methods = lines(
            under("def __init__(self, held)", "self.held = held"),
            hook(draft, hooks.steps, lines(f"{variable} = self.held", guarded(draft, hooks, step))),
        )
        draft.define("$text", text=under(f"class {name}({hooks.base})", methods))
        return run(f"{name}({variable})")

    return profiled(draft, lambda handle: definition(handle.variable, handle.step))
