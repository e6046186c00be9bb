"""A `for` loop inside `with profile(...)`."""

from __future__ import annotations

from random import Random

from command import Json
from drawing import READS, faults, profiler, sometimes
from safe_jobs import with_safe_profilers

from trainers import JobKind


def draw(rng: Random) -> Json:
    spec = profiler(rng)
    if rng.random() < 0.75:
        spec.setdefault("handler", "tensorboard")
    spec.update(sometimes(rng, acc_events=(0.08, [True])))
    steps = rng.randint(0, 36)
    habits = sometimes(
        rng,
        step_call=(0.25, ["before", "before", "never"]),
        step_every=(0.15, [2, 3, 4]),
        resume_step=(0.1, [1, 2, 3, 4, 7, 9, 19]),
        then=(0.4, [READS[:1], READS[1:], READS]),
        epochs=(0.25, [2, 3]),
        accumulation=(0.2, [2, 3]),
        val_steps=(0.3, [1, 2, 4]),
        val_step_call=(0.4, [True]),
    )
    intervals = sometimes(rng, validate_every=(0.25, [1, 2, 3, 5]), resume_step=(0.08, [1, 2, 5]))
    return {"profiler": spec, "loop": {"steps": steps, **habits}, **intervals, **faults(rng, ["train"])}


def draw_epochs(rng: Random) -> Json:
    """The same, with epochs, accumulation, validation and a resume."""
    scenario = draw(rng)
    scenario["loop"].update(
        sometimes(
            rng,
            steps=(1, range(1, 11)),
            epochs=(0.7, [2, 3]),
            accumulation=(0.4, [2, 3]),
            val_steps=(0.7, [1, 2, 3]),
            val_step_call=(0.3, [True]),
        )
    )
    return {**scenario, **sometimes(rng, validate_every=(0.3, [1, 2, 5]), resume_step=(0.15, [1, 3, 8]))}


JOB_KINDS = [
    JobKind(draw, share=15),
    JobKind(draw_epochs, share=15),
    JobKind(with_safe_profilers(draw), policy="safe", share=1),
]
