"""torchtitan's order of calls, replayed on real PyTorch."""

from __future__ import annotations

from random import Random

from batches import Batches, export_to
from command import Json
from drawing import raising_batch, short_schedule

from trainers import JobKind


def draw(rng: Random) -> Json:
    numbers = short_schedule(rng)
    keys = {
        "steps": rng.randint(1, 24),
        "profile_freq": numbers["wait"] + numbers["warmup"] + numbers["active"],
        "profiler_warmup": numbers["warmup"],
        "profiler_active": numbers["active"],
    }
    scenario = {"torchtitan": keys, "resume_step": rng.choice([0, rng.randint(1, 12)]), **raising_batch(rng)}
    if numbers["repeat"]:
        keys.update(profiler_repeat=numbers["repeat"], profiler_skip_first=rng.randint(0, 3))
        scenario["stack"] = {"torchtitan": "main"}
    return scenario


def run(scenario: Json, batches: Batches) -> None:
    from torch.profiler import profile, schedule

    keys, done = scenario.get("torchtitan", {}), scenario.get("resume_step", 0)
    warmup, active = keys.get("profiler_warmup", 3), keys.get("profiler_active", 1)
    others = {
        name: keys[f"profiler_{name}"] for name in ("repeat", "skip_first") if f"profiler_{name}" in keys
    }
    wait = keys.get("profile_freq", 10) - warmup - active
    plan = schedule(wait=wait, warmup=warmup, active=active, **others)
    with profile(schedule=plan, on_trace_ready=export_to("iteration_{step}/trace.json")) as profiler:
        profiler.step_num = done
        for _ in range(done, keys["steps"]):
            batches.run()
            profiler.step()


JOB_KINDS = [JobKind(draw, run)]
