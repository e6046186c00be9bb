"""Loops over batches. In each, `i` counts the passes and `x` is the batch."""

from __future__ import annotations

from programs.data import batches
from programs.draft import Draft, fill
from programs.values import number


def loop(draft: Draft, pass_count: int, body: str, phase: str = "train") -> str:
    form = draft.form("loop", plain_chance=0.1)
    template = form["text"]
    names = {"body": body, "name": draft.helper_of(form, "stream")}
    if "$n" in template.replace("$name", ""):
        names["n"] = number(draft, pass_count, f"{phase}_steps")
    if "$data" in template:
        names["data"] = batches(draft, pass_count, phase)
    if "$longer" in template:
        names["longer"] = batches(draft, pass_count + draft.rng.randint(1, 4), phase)
    if "$once" in template:
        names["once"] = draft.name("remaining")
        draft.define(f"{names['once']} = iter({batches(draft, pass_count, phase)})")
    return fill(template, **names)
