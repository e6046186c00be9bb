"""The calls of Axolotl's profiler callback, replayed under the real Hugging Face Trainer."""

from __future__ import annotations

import math
from random import Random
from typing import Any

from batches import Batches
from command import Json
from drawing import raising_batch

from trainers import JobKind
from trainers.transformers import train


def draw(rng: Random) -> Json:
    keys: Json = {
        "profiler_steps": rng.randint(1, 6),
        "profiler_steps_start": rng.choice([0, 0, 1, 2, 3, 5, 8]),
    }
    keys["gradient_accumulation_steps"] = rng.choice([1, 1, 2, 3])
    lengths: list[Json] = [{"max_steps": rng.randint(1, 14)}, {"num_epochs": rng.choice([1, 2, 3, 1.5])}]
    keys.update(rng.choice(lengths))
    evaluations: list[Json] = [
        {"eval_steps": rng.choice([2, 3, 0.3])},
        {"evals_per_epoch": rng.randint(1, 3)},
    ]
    keys.update(rng.choice([{}, {}, {"eval_strategy": "epoch"}, *evaluations]))
    scenario: Json = {"axolotl": keys, "data": {"train": rng.randint(3, 10), "val": rng.randint(1, 2)}}
    last_checkpoint = min(training_arguments(scenario)["max_steps"] - 1, 5)
    if last_checkpoint > 0 and rng.random() < 0.3:
        scenario["resume_step"] = rng.randint(1, last_checkpoint)
    return {**scenario, **raising_batch(rng)}


def training_arguments(scenario: Json) -> Json:
    keys = scenario["axolotl"]
    epochs, accumulation = keys.get("num_epochs", 1), keys.get("gradient_accumulation_steps", 1)
    total = keys.get("max_steps") or math.ceil(scenario["data"]["train"] * epochs / accumulation)
    arguments: Json = {"max_steps": total, "gradient_accumulation_steps": accumulation}
    eval_count = keys.get("evals_per_epoch", 0) * epochs
    interval = 1 / eval_count if eval_count > 1 else keys.get("eval_steps")
    if interval:
        arguments.update(eval_strategy="steps", eval_steps=interval, eval_on_start=True)
    elif "eval_strategy" in keys:
        arguments.update(eval_strategy=keys["eval_strategy"], eval_on_start=True)
    return arguments


def callback(**hooks: Any) -> Any:
    """Each hook is given the optimizer steps that are done, and the Trainer's control."""
    from transformers import TrainerCallback

    def method(hook: Any) -> Any:
        return lambda _self, _arguments, state, control, **_: hook(state.global_step, control)

    return type("Hooks", (TrainerCallback,), {name: method(hook) for name, hook in hooks.items()})()


def save_checkpoint(job: Json, resume_step: int) -> str:
    def save_and_stop(step: int, control: Any) -> None:
        control.should_save = control.should_training_stop = step == resume_step

    train(job, Batches(), callback(on_step_end=save_and_stop))
    return f"out/checkpoint-{resume_step}"


def run(scenario: Json, batches: Batches) -> None:
    from torch.profiler import profile

    keys = scenario["axolotl"]
    start = keys.get("profiler_steps_start", 0)
    recording: list[profile] = []

    def on_step_begin(step: int, _: Any) -> None:
        if step == start:
            recording.append(profile())
            recording[0].start()

    def finish(*_: Any) -> None:
        if recording:
            recording[0].stop()
            recording.pop().export_chrome_trace("profiler_trace.json")

    def on_step_end(step: int, _: Any) -> None:
        if step == start + keys["profiler_steps"] - 1:
            finish()

    job = {"transformers": training_arguments(scenario), "data": scenario["data"]}
    checkpoint = save_checkpoint(job, scenario["resume_step"]) if scenario.get("resume_step") else None
    hooks = callback(on_step_begin=on_step_begin, on_step_end=on_step_end, on_train_end=finish)
    train(job, batches, hooks, checkpoint)


JOB_KINDS = [JobKind(draw, run, imports=("transformers.trainer",))]
