"""Lightning's Trainer, with its own profiler or with ScheduledProfiler."""

from __future__ import annotations

from random import Random
from typing import Any

from batches import Batches
from command import Json
from drawing import faults, profiler, schedule_numbers, short_schedule, sometimes

from trainers import JobKind

LENGTHS = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16]
CALL_ORDERS = (
    [["fit"]] * 12
    + [["fit", "test"]] * 3
    + [["validate"], ["test"], ["predict"], ["validate", "fit"], ["fit", "validate", "test", "predict"]]
)
# The options that make ModelCheckpoint save in each hook.
SAVED_IN: dict[str, Json] = {
    "on_train_batch_end": {"every_n_train_steps": 1},
    "on_validation_end": {"save_on_train_epoch_end": False},
    "on_train_epoch_end": {"save_on_train_epoch_end": True},
}


def trainer_options(rng: Random) -> Json:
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


def draw(rng: Random, resume_chance: float = 0.06) -> Json:
    def loaders() -> int | list[int]:
        return [rng.choice(LENGTHS), rng.choice(LENGTHS)] if rng.random() < 0.12 else rng.choice(LENGTHS)

    calls = rng.choice(CALL_ORDERS)
    data: Json = {"train": rng.choice(LENGTHS)}
    if "validate" in calls or rng.random() < 0.8:
        data["val"] = loaders()
    data.update({call: loaders() for call in calls if call in ("test", "predict")})
    trainer = trainer_options(rng)
    scenario: Json = {
        "profiler": profiler(rng),
        "trainer": trainer,
        "data": data,
        "calls": calls,
    }
    scenario.update(faults(rng, ["train", "train", "val", "sanity", "test"]))
    if "stop_at" in scenario.get("faults", {}):
        trainer.update(sometimes(rng, min_epochs=(0.4, [0, 1, 2, 3]), min_steps=(0.4, [0, 2, 5, 9, 14])))
    if not {"max_steps", "fast_dev_run"} & set(trainer) and rng.random() < resume_chance:
        scenario["resume_epoch"] = rng.randint(1, trainer["max_epochs"])
    elif not any(isinstance(value, float) for value in trainer.values()) and rng.random() < 0.06:
        data["train_unsized"] = True
    return scenario


def draw_safe(rng: Random) -> Json:
    """A job for ScheduledProfiler, at times with what breaks Lightning's own profilers."""
    scenario = draw(rng, resume_chance=0.15)
    scenario["profiler"] = {"policy": "safe", "schedule": schedule_numbers(rng)}
    if rng.random() < 0.2:
        scenario["profiler"].update(on_trace_ready=True, handler=rng.choice(["tensorboard", "fixed_path"]))
    if "resume_epoch" in scenario:
        scenario["profiler"].update(sometimes(rng, count_from_resume=(0.4, [True])))
    else:
        scenario.update(sometimes(rng, callbacks=(0.08, [["swa"]]), model=(0.03, [{"compiled": True}])))
    return scenario


def draw_resumed(rng: Random) -> Json:
    accumulation, epochs = rng.randint(1, 3), rng.randint(2, 3)
    data = {"train": rng.randint(2 * accumulation, 9), "val": rng.choice([0, 2, 5])}
    updates = -(-data["train"] // accumulation)
    trainer: Json = {"max_epochs": epochs, "accumulate_grad_batches": accumulation}
    if rng.random() < 0.4:
        trainer["max_steps"] = updates * epochs - rng.randint(0, 1)
    hook = rng.choice(["on_train_batch_end"] * 3 + ["on_validation_end", "on_train_epoch_end"])
    resume = {"resume_step": rng.randint(1, updates * epochs - 1)}
    if hook == "on_validation_end" or rng.random() < 0.4:
        trainer["val_check_interval"] = 2 * accumulation
    if hook == "on_validation_end":
        data["val"] = 3
        whole_epochs = rng.randint(0, epochs - 2)
        validations = rng.randint(1, data["train"] // accumulation // 2)
        resume = {"resume_step": updates * whole_epochs + 2 * validations}
    elif rng.random() < 0.3:
        trainer["check_val_every_n_epoch"] = 2 if "val_check_interval" not in trainer else None
    if hook == "on_train_epoch_end":
        resume = {"resume_epoch": rng.randint(1, epochs - 1)}
    schedule = {**short_schedule(rng), "wait": rng.randint(0, 6), "warmup": 1, "repeat": 1}
    return {
        "description": f"Resumes from the file that ModelCheckpoint saved in {hook}",
        "profiler": {"schedule": schedule},
        "trainer": trainer,
        "data": data,
        **resume,
    }


def saving_hook(scenario: Json) -> str:
    """A description that ends in a hook's name says where the checkpoint was saved."""
    return str(scenario.get("description")).strip().rstrip(".").rpartition(" ")[2]


def fit(scenario: Json, batches: Batches, checkpoint: str | None = None, **options: Any) -> None:
    import lightning.pytorch as pl
    import torch

    class Module(pl.LightningModule):
        def __init__(self) -> None:
            super().__init__()
            self.layer = torch.nn.Linear(2, 1)

        def training_step(self, batch: torch.Tensor, _: int) -> Any:
            batches.run()
            return self.layer(batch).sum()

        def validation_step(self, _batch: torch.Tensor, _: int) -> None:
            batches.run("sanity" if self.trainer.sanity_checking else "val")

        def configure_optimizers(self) -> torch.optim.SGD:
            return torch.optim.SGD(self.parameters(), lr=0.01)

    def loader(batch_count: int | None) -> Any:
        rows: Any = torch.ones(batch_count or 0, 2)
        return torch.utils.data.DataLoader(rows) if batch_count else None

    quiet: Json = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    trainer = pl.Trainer(accelerator="cpu", **quiet, **scenario["trainer"], **options)
    data = scenario["data"]
    trainer.fit(Module(), loader(data["train"]), loader(data.get("val")), ckpt_path=checkpoint)


def run_resumed(scenario: Json, batches: Batches) -> None:
    """Resumes from a file that ModelCheckpoint really wrote."""
    import torch
    from lightning.pytorch.callbacks import ModelCheckpoint
    from lightning.pytorch.profilers import PyTorchProfiler

    name = "epoch" if "resume_epoch" in scenario else "step"
    options = SAVED_IN[saving_hook(scenario)]
    saver = ModelCheckpoint("checkpoints", filename=f"{{{name}}}", save_top_k=-1, **options)
    fit(scenario, Batches(), callbacks=[saver])
    number = scenario["resume_epoch"] - 1 if name == "epoch" else scenario["resume_step"]
    schedule = torch.profiler.schedule(**scenario["profiler"]["schedule"])
    own = PyTorchProfiler("traces", "perf", schedule=schedule)
    fit(scenario, batches, f"checkpoints/{name}={number}.ckpt", profiler=own, enable_checkpointing=False)


JOB_KINDS = [
    JobKind(draw, share=65),
    JobKind(draw_safe, policy="safe", share=5),
    JobKind(draw_resumed, run_resumed, runs=lambda scenario: saving_hook(scenario) in SAVED_IN),
]
