"""Any calls on profile objects."""

from __future__ import annotations

from functools import partial
from random import Random
from typing import Any

from command import Json
from drawing import ACTIONS, READS, profiler, sometimes
from safe_jobs import with_safe_profilers

from trainers import JobKind

NAMED_EXPORTS = [{"export_to": "trace.json"}, {"export_to": "step_{step}.json"}]
MEMORY_SWITCHES = {"record_shapes": True, "profile_memory": True, "with_stack": True}


def draw_flat(rng: Random) -> Json:
    """One or two rounds of start and stop on one profile, at times with a call out of place."""
    calls: list[str] = []
    for _ in range(rng.choice([1, 2, 2])):
        calls += ["start"] + ["batch", "step"] * rng.randint(0, 8) + ["stop"]
        calls += rng.choice([[], [], READS[:1], READS[1:]])
    for _ in range(rng.choice([0, 1, 1])):
        extra = rng.choice(["start", "stop", "step", "batch", *READS])
        calls.insert(rng.randint(0, len(calls)), extra)
    return {"profiler": {"handler": "tensorboard", **profiler(rng)}, "script": calls}


def reads(rng: Random) -> list[Any]:
    return rng.choices(
        [*READS, *NAMED_EXPORTS, "export_memory_timeline"], [4, 2, 3, 4, 1], k=rng.choice([1, 1, 2])
    )


def profiler_object(rng: Random) -> Json:
    spec = {"handler": "tensorboard", **profiler(rng)}
    if rng.random() < 0.5:
        spec["handler"] = reads(rng) if rng.random() < 0.9 else []
    if rng.random() < 0.12:
        spec["schedule"] = {
            "stretches": [[action, rng.randint(1, 3)] for action in [*ACTIONS, rng.choice(ACTIONS)]]
        }
    return {**spec, **sometimes(rng, acc_events=(0.1, [True]), extra_arguments=(0.1, [MEMORY_SWITCHES]))}


def repeat(count: int, *calls: Any) -> Json:
    return {"repeat": count, "calls": list(calls)}


def passes(rng: Random) -> list[Any]:
    """A loop over batches, at times with accumulation, validation and epochs."""
    work = repeat(rng.randint(2, 3), "batch") if rng.random() < 0.2 else "batch"
    calls: list[Any] = [
        repeat(rng.randint(0, 9), *rng.choice([[work, "step"]] * 5 + [["step", work], [work]]))
    ]
    if rng.random() < 0.25:
        evaluation = repeat(rng.randint(1, 3), *rng.choice([["batch"], ["batch", "step"]]))
        calls += [rng.choice(["phase_val", "phase_val", "phase_test"]), evaluation, "phase_train"]
    return [repeat(rng.randint(2, 3), *calls)] if rng.random() < 0.3 else calls


def one_round(rng: Random, name: str, others: list[str], closing: str) -> list[Any]:
    inside: list[Any] = [{"set_step": rng.randint(0, 12)}] if rng.random() < 0.15 else []
    inside += passes(rng)
    if others and rng.random() < 0.3:
        inside += [*one_round(rng, others[0], others[1:], closing), {"use": name}, *passes(rng)]
    calls = [{"use": name}, *(["create"] if rng.random() < 0.5 else []), "start", *inside, closing]
    if rng.random() < 0.3:
        calls += reads(rng)
    return [repeat(2, *calls)] if rng.random() < 0.15 else calls


def draw_nested(rng: Random, may_overlap: bool = True) -> Json:
    """Up to three profile objects: in turn, entered again, or one inside another."""
    names = ["profiler", "detail", "later"][: rng.choice([1, 1, 2, 2, 3])]
    # `repro` cannot unwind a mix of the two.
    closing = rng.choice(["stop", "leave"])
    calls: list[Any] = []
    for name in rng.choices(names, k=rng.randint(1, len(names) + 1)):
        calls += one_round(rng, name, [other for other in names if other != name and may_overlap], closing)
    if closing == "stop" and calls[-1] == "stop" and rng.random() < 0.2:
        calls[-1] = rng.choice(["batch", "exit"])
    elif rng.random() < 0.06:
        calls.append({"fail": "a value is missing"})
    others = {name: profiler_object(rng) for name in names[1:]}
    return {"profiler": profiler_object(rng), **({"profilers": others} if others else {}), "script": calls}


JOB_KINDS = [
    JobKind(draw_flat, share=10),
    JobKind(draw_nested, share=20),
    JobKind(with_safe_profilers(draw_flat), policy="safe", share=1),
    JobKind(with_safe_profilers(partial(draw_nested, may_overlap=False)), policy="safe", share=2),
]
