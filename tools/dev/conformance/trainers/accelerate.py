"""A loop inside `accelerator.profile()`, run on the real package."""

from __future__ import annotations

from random import Random

from batches import Batches
from command import Json
from drawing import raising_batch, short_schedule

from trainers import JobKind


def draw(rng: Random) -> Json:
    profiler: Json = {"schedule": short_schedule(rng)} if rng.random() < 0.9 else {}
    keys: Json = {"blocks": rng.choice([1, 1, 2])}
    if rng.random() < 0.3:
        profiler["handler"] = "tensorboard"
    if "handler" not in profiler or rng.random() < 0.4:
        keys["output_trace_dir"] = "traces"
    loop = {"steps": rng.randint(1, 14), "step_every": rng.choice([1, 1, 2])}
    return {"profiler": profiler, "accelerate": keys, "loop": loop, **raising_batch(rng)}


def run(scenario: Json, batches: Batches) -> None:
    from accelerate import Accelerator, ProfileKwargs
    from torch.profiler import tensorboard_trace_handler

    keys, loop, options = scenario.get("accelerate", {}), scenario["loop"], scenario.get("profiler", {})
    arguments = ProfileKwargs(
        activities=["cpu"],
        schedule_option=options.get("schedule"),
        on_trace_ready=tensorboard_trace_handler("handler") if options.get("handler") else None,
        output_trace_dir=keys.get("output_trace_dir"),
    )
    accelerator = Accelerator(cpu=True, kwargs_handlers=[arguments])
    for _ in range(keys.get("blocks", 1)):
        with accelerator.profile() as profiler:
            for count in range(1, loop["steps"] + 1):
                batches.run()
                if loop.get("step_call") != "never" and count % loop.get("step_every", 1) == 0:
                    profiler.step()


JOB_KINDS = [JobKind(draw, run, imports=("accelerate",))]
