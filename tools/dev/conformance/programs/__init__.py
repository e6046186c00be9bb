"""Random Python programs that use a profiler, composed from the forms in which people write them.

Nothing here knows what a program will do. That comes from running it, so any mix of forms is fair.
"""

from __future__ import annotations

from random import Random

from programs import accelerate, lightning, own_loop, transformers
from programs.draft import Draft, Program

SHARES = {own_loop.compose: 72, lightning.compose: 15, transformers.compose: 7, accelerate.compose: 6}


def compose(seed: int, index: int) -> Program:
    rng = Random(f"{seed}/{index}")
    draft = Draft(rng)
    (compose_body,) = rng.choices(list(SHARES), list(SHARES.values()))
    while draft.maybe(0.2):
        draft.define(draft.form("set_up")["text"], u=draft.name("_s"))
    return draft.finish(compose_body(draft))
