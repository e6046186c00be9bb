"""The order of calls of one vLLM worker, replayed on real PyTorch."""

from __future__ import annotations

import contextlib
from random import Random

from batches import Batches
from command import Json
from drawing import raising_batch

from trainers import JobKind


def draw(rng: Random) -> Json:
    most = {"delay": 6, "max": 6, "wait": 3, "warmup": 3, "active": 5}
    keys = {f"{name}_iterations": rng.randint(1, top) for name, top in most.items() if rng.random() < 0.5}
    keys["rounds"] = rng.choice([1, 1, 2, 3])
    return {"vllm": keys, "data": {"train": rng.randint(1, 14)}, **raising_batch(rng)}


def run(scenario: Json, batches: Batches) -> None:
    from torch.profiler import profile, schedule, tensorboard_trace_handler

    keys = scenario.get("vllm", {})
    delay, most, wait, warmup = (
        keys.get(f"{name}_iterations", 0) for name in ("delay", "max", "wait", "warmup")
    )
    active = keys.get("active_iterations", 5)
    plan = schedule(wait=wait, warmup=warmup, active=active, repeat=1) if wait or warmup else None
    profiler = profile(schedule=plan, on_trace_ready=tensorboard_trace_handler("traces"))
    step_count = 0

    def stop() -> None:
        profiler.stop()
        with contextlib.suppress(AssertionError):  # vLLM logs it
            profiler.key_averages()

    def start(started: contextlib.ExitStack) -> None:
        profiler.start()
        started.callback(stop)

    for _ in range(keys.get("rounds", 1)):
        with contextlib.ExitStack() as started:
            if delay == 0:
                start(started)
            counted = 0
            for iteration in range(1, scenario["data"]["train"] + 1):
                if iteration == delay:
                    start(started)
                if iteration >= delay and not 0 < most < counted:
                    if plan:
                        profiler.step()
                    step_count += 1
                    counted += step_count >= wait + warmup
                    if 0 < most < counted:
                        started.close()
                batches.run()


JOB_KINDS = [JobKind(draw, run)]
