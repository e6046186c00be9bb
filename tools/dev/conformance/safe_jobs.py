"""Turn a job for PyTorch's profiler into one for `profsim.torch.profile`."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from command import Json


def made_safe(rng: Random, spec: Json) -> Json:
    """The same arguments, after the change of import."""
    schedule = spec.get("schedule")
    # A function is not asked ahead, so it is taken to save some time. `check` knows when it does not.
    if isinstance(schedule, dict) and "actions" in schedule:
        schedule["actions"].insert(rng.randint(0, len(schedule["actions"])), "RECORD_AND_SAVE")
    has_handler = spec.get("handler", "none") != "none" and rng.random() < 0.7
    return {**spec, "policy": "safe", **({"on_trace_ready": True} if has_handler else {})}


def with_safe_profilers(draw: Callable[[Random], Json]) -> Callable[[Random], Json]:
    def draw_safe(rng: Random) -> Json:
        scenario = draw(rng)
        scenario["profiler"] = made_safe(rng, scenario["profiler"])
        if "profilers" in scenario:
            scenario["profilers"] = {
                name: made_safe(rng, spec) for name, spec in scenario["profilers"].items()
            }
        return scenario

    return draw_safe
