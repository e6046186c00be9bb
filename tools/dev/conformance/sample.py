#!/usr/bin/env python3
"""Draw random scenarios, and print one JSON object a line."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from random import Random

from command import Json, give_up
from trainers import JobKind, job_kinds


def draw(rng: Random, host: str, kind: JobKind) -> Json:
    return {"host": host, **kind.draw(rng)}


def sample(seed: int, count: int, policy: str = "upstream", hosts: Sequence[str] = ()) -> list[Json]:
    """With no host named, kinds come in their own shares. Those of named hosts come equally often."""
    named = list(job_kinds()) if "all" in hosts else hosts
    for host in named:
        if host not in job_kinds():
            give_up(f"there is no host {host!r}: choose from {', '.join(job_kinds())}, or all")
    kinds = [
        (host, kind) for host in named or job_kinds() for kind in job_kinds()[host] if kind.policy == policy
    ]
    if not kinds:
        give_up(f"none of these hosts runs the {policy} policy for real: {', '.join(named)}")
    rng = Random(str(seed))
    if len(kinds) == 1:
        return [draw(rng, *kinds[0]) for _ in range(count)]
    weights = [1 if named else kind.share for _, kind in kinds]
    return [draw(rng, *rng.choices(kinds, weights)[0]) for _ in range(count)]


def add_drawing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--policy", choices=["upstream", "safe"], default="upstream")
    parser.add_argument(
        "--hosts", type=lambda text: text.split(","), default=(), help="such as loop,accelerate, or all"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    add_drawing_options(parser)
    for each in sample(**vars(parser.parse_args())):
        print(json.dumps(each))
