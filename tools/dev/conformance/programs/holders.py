"""Ways to turn a profiler on and off around some work."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from programs.draft import Draft, fill, lines, under
from programs.profilers import profiler, reads
from programs.values import number, switch


@dataclass(frozen=True)
class Handle:
    """What the work has of the profiler."""

    variable: str
    step: str
    """The statement that advances it."""
    is_torch_profiler: bool = True


def profiled(draft: Draft, work: Callable[[Handle], str]) -> str:
    holder = {"step": "$p.step()", "profiler": "$p"} | draft.form("holder", plain_chance=0.15)
    made, variable = profiler(draft), draft.name("prof")
    names = {"p": variable, "make": made.construction}
    names["name"] = draft.helper_of(
        holder, "Profiling" if "class" in holder.get("helper", "") else "profiling"
    )
    if "$on" in holder["text"]:
        names["on"] = switch(draft, draft.rng.random() < 0.85, "profiling_on")
    if "$count" in holder["text"]:
        names["count"] = number(draft, draft.rng.randint(3, 10), "profiled_steps")
    is_direct = holder["profiler"] == "$p" and "on" not in names
    resume = ""
    if is_direct and draft.maybe(0.1, "step_num assigned"):
        resume = f"{variable}.step_num = {number(draft, draft.rng.randint(1, 9), 'resumed_at')}"
    handle = Handle(variable, fill(holder["step"], **names), is_direct)
    text = fill(holder["text"], **names, work=lines(resume, work(handle)))
    afterwards = reads(draft, made, fill(holder["profiler"], **names)) if holder["profiler"] else ""
    return lines(text, under(f"if {names['on']}", afterwards) if afterwards and "on" in names else afterwards)
