"""The order of calls in torchtune's recipes, replayed on real PyTorch."""

from __future__ import annotations

import contextlib
from random import Random

from batches import Batches
from command import Json
from drawing import raising_batch, short_schedule

from trainers import JobKind

RECIPES = [
    f"{kind}_finetune_{scale}" for kind in ("full", "lora") for scale in ("single_device", "distributed")
]
PER_BATCH_RECIPES = {
    "release": ("full_finetune_single_device", "knowledge_distillation", "lora_finetune_single_device"),
    "main": ("full_finetune", "knowledge_distillation"),
}


def draw(rng: Random) -> Json:
    names = ["wait_steps", "warmup_steps", "active_steps", "num_cycles"]
    keys: Json = dict(zip(names, short_schedule(rng).values()))
    keys.update(
        recipe=rng.choice(RECIPES), epochs=rng.randint(1, 3), gradient_accumulation_steps=rng.randint(1, 3)
    )
    if rng.random() < 0.3:
        keys["max_steps_per_epoch"] = rng.randint(1, 4)
    data = {"train": rng.randint(3, 10)}
    return {
        "stack": {"torchtune": rng.choice(["0.6.1", "main"])},
        "torchtune": keys,
        "data": data,
        "resume_epoch": rng.choice([0, 0, 1]),
        **raising_batch(rng),
    }


def run(scenario: Json, batches: Batches) -> None:
    from torch.profiler import profile, schedule, tensorboard_trace_handler

    keys = scenario["torchtune"]
    recipe, accumulation = keys.get("recipe", ""), keys.get("gradient_accumulation_steps", 1)
    line = "main" if scenario.get("stack", {}).get("torchtune") == "main" else "release"
    batch_count = scenario["data"]["train"]
    if line == "main" and recipe.startswith("full_finetune"):
        batch_count -= batch_count % accumulation
    plan = schedule(
        wait=keys.get("wait_steps", 5),
        warmup=keys.get("warmup_steps", 5),
        active=keys.get("active_steps", 2),
        repeat=keys.get("num_cycles", 1),
    )
    profiler = profile(
        schedule=plan,
        on_trace_ready=lambda done: tensorboard_trace_handler(f"iteration_{done.step_num}")(done),
    )
    with contextlib.ExitStack() as cleanup:
        profiler.start()
        if recipe == "lora_finetune_single_device":
            cleanup.callback(profiler.stop)
        for _ in range(scenario.get("resume_epoch", 0), keys["epochs"]):
            for count in range(1, batch_count + 1):
                batches.run()
                if recipe.startswith(PER_BATCH_RECIPES[line]) or count % accumulation == 0:
                    profiler.step()
                if count // accumulation == keys.get("max_steps_per_epoch"):
                    break
    if recipe != "lora_finetune_single_device":
        profiler.stop()


JOB_KINDS = [JobKind(draw, run)]
