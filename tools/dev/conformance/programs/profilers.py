"""A profiler's schedule, handler and construction, and what is read from it afterwards."""

from __future__ import annotations

from dataclasses import dataclass

from drawing import ACTIONS

from programs.draft import Draft, fill, lines
from programs.values import keywords, number

MEMORY_SWITCHES = {"record_shapes": "True", "profile_memory": "True", "with_stack": "True"}


@dataclass
class Profiler:
    construction: str
    has_handler: bool
    has_memory: bool = False


def schedule_numbers(draft: Draft) -> dict[str, str]:
    rng = draft.rng
    numbers = {
        "wait": rng.choice([0, 1, 1, 1, 2, 3]),
        "warmup": rng.choice([0, 1, 1, 1, 1, 2]),
        "active": rng.choice([1, 2, 2, 3, 4] * 12 + [0]),
    }
    for key, chance, values in (("repeat", 0.6, [0, 1, 1, 2]), ("skip_first", 0.25, [1, 2, 4])):
        if rng.random() < chance:
            numbers[key] = rng.choice(values)
    if "skip_first" in numbers and rng.random() < 0.2:
        numbers["skip_first_wait"] = 1
    return {key: number(draft, value, key) for key, value in numbers.items()}


def schedule(draft: Draft) -> str:
    if draft.maybe(0.1):
        rng, first = draft.rng, draft.rng.randint(1, 4)
        cycle = rng.choice([ACTIONS, ACTIONS[1:], rng.choices(ACTIONS, k=rng.randint(1, 5))])
        actions = ", ".join(f"torch.profiler.ProfilerAction.{action}" for action in cycle)
        form = draft.form("custom_schedule")
        return draft.helper_of(form, "when", actions=actions, first=first, last=first + rng.randint(0, 3))
    call = f"torch.profiler.schedule({keywords(draft, schedule_numbers(draft), 'window')})"
    if not draft.maybe(0.25, "schedule in a variable"):
        return call
    draft.define("$name = $call", name=(name := draft.name("plan")), call=call)
    return name


def handler(draft: Draft) -> str:
    form = draft.form("handler", plain_chance=0.35)
    stem = draft.name("traces")
    return fill(form["text"], stem=stem, name=draft.helper_of(form, "on_ready", stem=stem))


def arguments(draft: Draft) -> dict[str, str]:
    chosen = {}
    if draft.maybe(0.4):
        chosen["activities"] = "[torch.profiler.ProfilerActivity.CPU]"
    if not draft.maybe(0.08, "no schedule"):
        chosen["schedule"] = "None" if draft.maybe(0.02, "schedule=None") else schedule(draft)
    if not draft.maybe(0.14, "no handler"):
        chosen["on_trace_ready"] = handler(draft)
    for name in ("record_shapes", "acc_events", "with_flops"):
        if draft.maybe(0.08):
            chosen[name] = "True"
    return chosen


def profiler(draft: Draft) -> Profiler:
    draft.program.one_profiler = draft.is_first("profiler")
    chosen = arguments(draft)
    has_memory = draft.maybe(0.02, "memory timeline")
    chosen.update(MEMORY_SWITCHES if has_memory else {})
    if draft.maybe(0.15, "factory"):
        factory = draft.helper(
            "make_profiler", "def $name(**options):\n    return torch.profiler.profile(**options)"
        )
    elif draft.maybe(0.04, "partial of profile"):
        factory = draft.helper(
            "traced", "$name = functools.partial(torch.profiler.profile, with_modules=False)"
        )
    elif draft.maybe(0.02, "subclass of profile"):
        subclass = "class $name(torch.profiler.profile):\n    def step(self):\n        super().step()"
        factory = draft.helper("OwnProfile", subclass + "\n        super().step()" * draft.rng.randint(0, 1))
    else:
        factory = "torch.profiler.profile"
    return Profiler(
        f"{factory}({keywords(draft, chosen, 'options')})", "on_trace_ready" in chosen, has_memory
    )


def reads(draft: Draft, made: Profiler, spelling: str) -> str:
    """Mostly, a profiler is read afterwards only if it has no handler."""
    timeline = f"{spelling}.export_memory_timeline('memory.raw.json.gz')" if made.has_memory else ""
    if draft.rng.random() > (0.15 if made.has_handler else 0.85):
        return timeline
    return lines(fill(draft.form("read")["text"], p=spelling, stem=draft.name("final")), timeline)
