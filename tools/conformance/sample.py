#!/usr/bin/env python3
"""Draw random scenarios, and print one JSON object a line."""

from __future__ import annotations

import argparse
import json
import random
from collections.abc import Sequence
from typing import Any

Scenario = dict[str, Any]

ACTIONS = ["NONE", "WARMUP", "RECORD", "RECORD_AND_SAVE"]
LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16]
READS = ["key_averages", "export_chrome_trace"]
CALL_ORDERS = (
    [["fit"]] * 12
    + [["fit", "test"]] * 3
    + [["validate"], ["test"], ["predict"], ["validate", "fit"], ["fit", "validate", "test", "predict"]]
)


def sometimes(rng: random.Random, **options: tuple[float, Sequence[Any]]) -> Scenario:
    """Give each key, with its probability, one of its values."""
    return {key: rng.choice(values) for key, (chance, values) in options.items() if rng.random() < chance}


def schedule_numbers(rng: random.Random) -> Scenario:
    return {
        "wait": rng.choice([0, 0, 1, 1, 1, 2, 2, 3, 5, 10]),
        "warmup": rng.choice([0, 1, 1, 1, 2, 2, 3]),
        "active": rng.choice([1, 1, 2, 3, 3, 4, 6, 10] * 8 + [0]),
        **sometimes(
            rng, repeat=(0.7, [0, 1, 1, 2, 3]), skip_first=(0.3, [1, 2, 5, 10]), skip_first_wait=(0.06, [1])
        ),
    }


def profiler(rng: random.Random) -> Scenario:
    spec = sometimes(rng, handler=(0.3, ["tensorboard", "tensorboard", "fixed_path", "uncalled", "none"]))
    draw = rng.random()
    if draw < 0.04:
        spec["schedule"] = "none"
    elif draw < 0.10:
        spec["schedule"] = {"actions": rng.choices(ACTIONS, k=rng.randint(1, 6))}
    elif draw < 0.85:
        spec["schedule"] = schedule_numbers(rng)
    return spec


def faults(rng: random.Random, phases: list[str]) -> Scenario:
    if rng.random() > 0.15:
        return {}
    kind = rng.choice(["raise_at", "stop_at"])
    phase = rng.choice(
        phases if kind == "raise_at" else [each for each in phases if each in ("train", "val")]
    )
    return {"faults": {kind: f"{phase}:{rng.randint(0, 9)}"}}


def loop(rng: random.Random) -> Scenario:
    spec = profiler(rng)
    if rng.random() < 0.75:
        spec.setdefault("handler", "tensorboard")
    spec.update(sometimes(rng, acc_events=(0.08, [True])))
    steps = rng.randint(0, 36)
    habits = sometimes(
        rng,
        step_call=(0.25, ["before", "before", "never"]),
        step_every=(0.15, [2, 3, 4]),
        resume_step=(0.1, [1, 2, 3, 4, 7, 9, 19]),
        then=(0.4, [READS[:1], READS[1:], READS]),
    )
    return {"host": "loop", "profiler": spec, "loop": {"steps": steps, **habits}, **faults(rng, ["train"])}


def script(rng: random.Random) -> Scenario:
    """One or two rounds of start and stop on one profile, at times with a call out of place."""
    calls: list[str] = []
    for _ in range(rng.choice([1, 2, 2])):
        calls += ["start"] + ["batch", "step"] * rng.randint(0, 8) + ["stop"]
        calls += rng.choice([[], [], READS[:1], READS[1:]])
    for _ in range(rng.choice([0, 1, 1])):
        extra = rng.choice(["start", "stop", "step", "batch", *READS])
        calls.insert(rng.randint(0, len(calls)), extra)
    return {"host": "script", "profiler": {"handler": "tensorboard", **profiler(rng)}, "script": calls}


def trainer_options(rng: random.Random) -> Scenario:
    return {
        "max_epochs": rng.choice([1, 1, 2, 2, 3, 4]),
        **sometimes(
            rng,
            max_steps=(0.15, [1, 3, 5, 8, 13, 20]),
            num_sanity_val_steps=(0.45, [0, 0, 0, 1, 3, -1]),
            limit_train_batches=(0.12, [2, 5, 0.5, 0.75]),
            limit_val_batches=(0.12, [0, 1, 3, 0.5]),
            limit_test_batches=(0.04, [2, 0.5]),
            val_check_interval=(0.2, [1, 2, 3, 5, 0.25, 0.5]),
            check_val_every_n_epoch=(0.12, [2, 3]),
            accumulate_grad_batches=(0.12, [2, 3, 4]),
            fast_dev_run=(0.03, [True, 3, 7]),
        ),
    }


def lightning(rng: random.Random, resume_chance: float = 0.06) -> Scenario:
    def loaders() -> int | list[int]:
        return [rng.choice(LENGTHS), rng.choice(LENGTHS)] if rng.random() < 0.12 else rng.choice(LENGTHS)

    calls = rng.choice(CALL_ORDERS)
    data: Scenario = {"train": rng.choice(LENGTHS)}
    if "validate" in calls or rng.random() < 0.8:
        data["val"] = loaders()
    data.update({call: loaders() for call in calls if call in ("test", "predict")})
    trainer = trainer_options(rng)
    scenario: Scenario = {
        "host": "lightning",
        "profiler": profiler(rng),
        "trainer": trainer,
        "data": data,
        "calls": calls,
    }
    scenario.update(faults(rng, ["train", "train", "val", "sanity", "test"]))
    if not {"max_steps", "fast_dev_run"} & set(trainer) and rng.random() < resume_chance:
        scenario["resume_epoch"] = rng.randint(1, trainer["max_epochs"])
    elif not any(isinstance(value, float) for value in trainer.values()) and rng.random() < 0.06:
        data["train_unsized"] = True
    return scenario


def safe_lightning(rng: random.Random) -> Scenario:
    """A job for ScheduledProfiler, at times with what breaks Lightning's own profilers."""
    scenario = lightning(rng, resume_chance=0.15)
    scenario["profiler"] = {"policy": "safe", "schedule": schedule_numbers(rng)}
    if "resume_epoch" not in scenario:
        scenario.update(sometimes(rng, callbacks=(0.08, [["swa"]]), model=(0.03, [{"compiled": True}])))
    return scenario


def sample(seed: int, count: int, policy: str = "upstream") -> list[Scenario]:
    rng = random.Random(str(seed))
    if policy == "safe":
        return [safe_lightning(rng) for _ in range(count)]
    hosts: list[Any] = [loop, script, lightning]
    return [rng.choices(hosts, [25, 10, 65])[0](rng) for _ in range(count)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--policy", choices=["upstream", "safe"], default="upstream")
    for each in sample(**vars(parser.parse_args())):
        print(json.dumps(each))
