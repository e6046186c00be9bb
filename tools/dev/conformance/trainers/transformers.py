"""A callback that owns a profiler, under the real Hugging Face Trainer."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import Any

from batches import Batches
from command import Json
from drawing import raising_batch, short_schedule

from trainers import JobKind

STEP_HOOKS = ["on_step_end", "on_step_end", "on_step_begin", "on_epoch_end", "each_batch", "never"]


def draw_trainer(rng: Random) -> Json:
    """The `transformers` and `data` sections."""
    unsized = rng.random() < 0.15
    keys: Json = {"gradient_accumulation_steps": rng.choice([1, 1, 2, 3])}
    if unsized or rng.random() < 0.4:
        keys["max_steps"] = rng.randint(1, 14)
    else:
        keys["num_train_epochs"] = rng.choice([1, 2, 3, 1.5, 0.4])
    if rng.random() < 0.6:
        keys["eval_strategy"] = rng.choice(["steps", "steps", "epoch"])
        keys["eval_steps"] = rng.choice([1, 2, 3, 5, 0.3])
        keys["eval_delay"] = 0 if unsized else rng.choice([0, 0, 1, 3])
        keys["eval_on_start"] = rng.random() < 0.2
    data = {"train": rng.randint(3, 10), "val": rng.randint(1, 3), "train_unsized": unsized}
    return {"transformers": keys, "data": data}


def draw(rng: Random) -> Json:
    scenario = draw_trainer(rng)
    scenario["transformers"]["step_hook"] = rng.choice(STEP_HOOKS)
    profiler = {"schedule": short_schedule(rng), "handler": "tensorboard"}
    return {"profiler": profiler, **scenario, **raising_batch(rng)}


def train(scenario: Json, batches: Batches, callback: Any, checkpoint: str | None = None) -> None:
    import torch
    from transformers import Trainer, TrainingArguments

    class Model(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.weight = torch.nn.Parameter(torch.ones(1))

        def forward(self, labels: torch.Tensor) -> dict[str, torch.Tensor]:
            batches.run("train" if torch.is_grad_enabled() else "val")
            return {"loss": self.weight.sum()}

    class Stream(torch.utils.data.IterableDataset[Json]):
        def __iter__(self) -> Iterator[Json]:
            return iter(rows)

    data, keys = scenario["data"], scenario.get("transformers", {})
    rows: Any = [{"labels": 0}] * data["train"]
    eval_rows: Any = [{"labels": 0}] * data.get("val", 0)
    arguments = TrainingArguments(
        "out",
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        save_strategy="no",
        use_cpu=True,
        report_to=[],
        disable_tqdm=True,
        **{key: value for key, value in keys.items() if key != "step_hook"},
    )
    train_rows = Stream() if data.get("train_unsized") else rows
    Trainer(Model(), arguments, train_dataset=train_rows, eval_dataset=eval_rows, callbacks=[callback]).train(
        resume_from_checkpoint=checkpoint
    )


def run(scenario: Json, batches: Batches) -> None:
    from torch.profiler import profile, schedule, tensorboard_trace_handler
    from transformers import TrainerCallback

    plan = schedule(**scenario["profiler"]["schedule"])
    profiler = profile(schedule=plan, on_trace_ready=tensorboard_trace_handler("traces"))
    step_hook = scenario.get("transformers", {}).get("step_hook", "on_step_end")
    stepping = ["on_step_end", "on_substep_end"] if step_hook == "each_batch" else [step_hook]
    calls = {"on_train_begin": profiler.start, "on_train_end": profiler.stop}
    calls.update(dict.fromkeys(stepping, profiler.step))
    hooks = {hook: lambda *_, call=call, **__: call() for hook, call in calls.items()}
    train(scenario, batches, type("Profiling", (TrainerCallback,), hooks)())


def draw_safe(rng: Random) -> Json:
    scenario = {"profiler": {"policy": "safe", "schedule": short_schedule(rng)}, **draw_trainer(rng)}
    if rng.random() < 0.2:
        scenario["faults"] = {"raise_at": f"{rng.choice(['train', 'val'])}:{rng.randint(0, 9)}"}
    return scenario


def run_safe(scenario: Json, batches: Batches) -> None:
    from profsim.transformers import ProfilerCallback

    train(scenario, batches, ProfilerCallback("traces", **{"repeat": 0, **scenario["profiler"]["schedule"]}))


def is_safe(scenario: Json) -> bool:
    return bool(scenario.get("profiler", {}).get("policy") == "safe")


JOB_KINDS = [
    JobKind(draw_safe, run_safe, is_safe, imports=("profsim.transformers",), policy="safe", share=1),
    JobKind(draw, run, imports=("transformers.trainer",)),
]
