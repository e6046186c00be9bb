"""Each host's job on real PyTorch. Accelerate and Lightning are real; the others replay a call order."""

import contextlib
import os

import accelerate
import lightning.pytorch as pl
import torch
from torch.profiler import profile, record_function, schedule, tensorboard_trace_handler

PER_BATCH_RECIPES = {
    "release": ("full_finetune_single_device", "knowledge_distillation", "lora_finetune_single_device"),
    "main": ("full_finetune", "knowledge_distillation"),
}


class Batches:
    """Leaves a marker in the profile for each batch that runs."""

    def __init__(self, scenario):
        self.raise_at = scenario.get("faults", {}).get("raise_at")
        self.counts = {}

    def run(self, phase="train"):
        index = self.counts.get(phase, 0)
        self.counts[phase] = index + 1
        with record_function(f"batch/{phase}/{index}"):
            torch.ones(1).add_(1)
        if self.raise_at == f"{phase}:{index}":
            raise RuntimeError("injected failure")


def export_to(path_of):
    def handler(profiler):
        path = path_of(profiler.step_num)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        profiler.export_chrome_trace(path)

    return handler


def torchtitan(scenario, batches):
    keys, done = scenario.get("torchtitan", {}), scenario.get("resume_step", 0)
    warmup, active = keys.get("profiler_warmup", 3), keys.get("profiler_active", 1)
    others = {
        name: keys[f"profiler_{name}"] for name in ("repeat", "skip_first") if f"profiler_{name}" in keys
    }
    plan = schedule(
        wait=keys.get("profile_freq", 10) - warmup - active, warmup=warmup, active=active, **others
    )
    with profile(
        schedule=plan, on_trace_ready=export_to(lambda step: f"iteration_{step}/trace.json")
    ) as profiler:
        profiler.step_num = done
        for _ in range(done, keys["steps"]):
            batches.run()
            profiler.step()


def torchtune(scenario, batches):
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


def megatron(scenario, batches):
    keys = scenario["megatron"]
    start, end = keys.get("profile_step_start", 10), keys.get("profile_step_end", 12)
    plan = schedule(wait=max(start - 1, 0), warmup=int(start > 0), active=end - start, repeat=1)
    # Kept on the marker, so that no destructor stops it.
    batches.profiler = profiler = profile(schedule=plan, on_trace_ready=export_to(lambda _: "./rank-0.json"))
    profiler.start()
    for iteration in range(scenario.get("resume_step", 0) + 1, keys["train_iters"] + 1):
        profiler.step()
        batches.run()
        if iteration == end:
            profiler.stop()


def run_accelerate(scenario, batches):
    keys, loop, options = scenario.get("accelerate", {}), scenario["loop"], scenario.get("profiler", {})
    arguments = accelerate.ProfileKwargs(
        activities=["cpu"],
        schedule_option=options.get("schedule"),
        on_trace_ready=tensorboard_trace_handler("handler") if options.get("handler") else None,
        output_trace_dir=keys.get("output_trace_dir"),
    )
    accelerator = accelerate.Accelerator(cpu=True, kwargs_handlers=[arguments])
    for _ in range(keys.get("blocks", 1)):
        with accelerator.profile() as profiler:
            for count in range(1, loop["steps"] + 1):
                batches.run()
                if loop.get("step_call") != "never" and count % loop.get("step_every", 1) == 0:
                    profiler.step()


class Module(pl.LightningModule):
    def __init__(self, batches):
        super().__init__()
        self.batches = batches
        self.layer = torch.nn.Linear(2, 1)

    def training_step(self, batch, _):
        self.batches.run()
        return self.layer(batch).sum()

    def validation_step(self, _batch, _):
        self.batches.run("sanity" if self.trainer.sanity_checking else "val")

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01)


def fit(scenario, batches, checkpoint=None, **options):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    trainer = pl.Trainer(accelerator="cpu", **quiet, **scenario["trainer"], **options)
    counts = scenario["data"]["train"], scenario["data"].get("val")
    loaders = [torch.utils.data.DataLoader(torch.ones(count, 2)) if count else None for count in counts]
    trainer.fit(Module(batches), *loaders, ckpt_path=checkpoint)


def lightning(scenario, batches):
    """Resumes from a file that ModelCheckpoint wrote. The description names the hook that it wrote it in."""
    options = {
        "on_train_batch_end": {"every_n_train_steps": 1},
        "on_validation_end": {"save_on_train_epoch_end": False},
        "on_train_epoch_end": {"save_on_train_epoch_end": True},
    }[scenario["description"].split()[-1].rstrip(".")]
    name = "epoch" if "resume_epoch" in scenario else "step"
    saver = pl.callbacks.ModelCheckpoint("checkpoints", filename=f"{{{name}}}", save_top_k=-1, **options)
    fit(scenario, Batches({}), callbacks=[saver])
    number = scenario["resume_epoch"] - 1 if name == "epoch" else scenario["resume_step"]
    profiler = pl.profilers.PyTorchProfiler(
        "traces", "perf", schedule=schedule(**scenario["profiler"]["schedule"])
    )
    fit(scenario, batches, f"checkpoints/{name}={number}.ckpt", profiler=profiler, enable_checkpointing=False)


JOBS = {
    "torchtitan": torchtitan,
    "torchtune": torchtune,
    "megatron": megatron,
    "accelerate": run_accelerate,
    "lightning": lightning,
}
