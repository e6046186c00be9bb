"""Megatron-LM's order of calls, replayed on real PyTorch."""

from __future__ import annotations

from random import Random

from batches import Batches, export_to
from command import Json

from trainers import JobKind


def draw(rng: Random) -> Json:
    start = rng.randint(0, 8)
    keys = {"train_iters": rng.randint(4, 22), "profile_step_start": start}
    keys["profile_step_end"] = start + rng.randint(0, 4)
    return {"megatron": keys, "resume_step": rng.choice([0, rng.randint(1, 10)])}


def run(scenario: Json, batches: Batches) -> None:
    from torch.profiler import profile, schedule

    keys = scenario["megatron"]
    start, end = keys.get("profile_step_start", 10), keys.get("profile_step_end", 12)
    plan = schedule(wait=max(start - 1, 0), warmup=int(start > 0), active=end - start, repeat=1)
    profiler = profile(schedule=plan, on_trace_ready=export_to("rank-0.json"))
    profiler.start()
    for iteration in range(scenario.get("resume_step", 0) + 1, keys["train_iters"] + 1):
        profiler.step()
        batches.run()
        if iteration == end:
            profiler.stop()


JOB_KINDS = [JobKind(draw, run)]
