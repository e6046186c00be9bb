"""A trainer's run with its own profiler, as a scenario of that trainer's host."""

from __future__ import annotations

from ..flow.events import Call, Doubt, Event, Mark, Repeat, walk
from ..libraries.trainers.job import TrainerJob
from ..messages import Json
from ..values.unknown import Cause, expect
from .profilers import Profilers, add_origins, section
from .script import ScriptWriter
from .wording import Wording


def obstacle(events: list[Event], jobs: list[TrainerJob]) -> Cause | None:
    """Why these events are not one trainer's job."""
    first = jobs[0]
    for event in events:
        inner = list(walk([event]))
        if isinstance(event, Doubt) and (
            event.escapes or not event.events or any(isinstance(one, Mark) for one in inner)
        ):
            return event.cause
        if any(isinstance(one, Call) for one in inner):
            return Cause(first.place, "a torch profiler is used beside that of the trainer at {here}")
        if isinstance(event, Repeat) and any(isinstance(one, Mark) for one in inner):
            return Cause(first.place, "the trainer at {here} runs in a loop, and a scenario holds one job")
    if any(job.trainer is not first.trainer or job.host == "transformers" for job in jobs[1:]):
        return Cause(jobs[1].place, "a second profiled run follows at {here}, and a scenario holds one job")
    lengths: dict[str, Json] = {}
    for job in jobs:
        for phase, length in job.sections["data"].items():
            if lengths.setdefault(phase, length) != length:
                return Cause(job.place, f"the trainer at {{here}} is given {phase} data of two lengths")
    return None


def write_trainer_job(events: list[Event], wording: Wording) -> dict[str, Json]:
    jobs = [expect(event.value, TrainerJob) for event in walk(events) if isinstance(event, Mark)]
    first = jobs[0]
    trials = Profilers([Call("create", first.profiler, first.place), *first.profiler.trial_runs], wording)
    cause = obstacle(events, jobs) or next(iter(trials.doubts.values()), None)
    if cause:
        return ScriptWriter([Doubt(cause, [], escapes=True)], wording).write(None)
    scenario: dict[str, Json] = {
        "host": first.host,
        "profiler": section(first.profiler, trials.handlers[first.profiler]),
    }
    origins: dict[str, Json] = {
        key: first.place.position() for key in ("trainer", "transformers", "data", "host")
    }
    add_origins(first.profiler, "profiler", origins)
    for job in jobs:
        scenario.update({**job.sections, "data": {**scenario.get("data", {}), **job.sections["data"]}})
        origins.update({key: place.position() for key, place in job.places.items()})
    if first.call:
        scenario["calls"] = [job.call for job in jobs]
    if first.gaps:
        scenario["unknown"] = [
            {"key": key, "reason": wording.text(cause)} for key, cause in first.gaps.items()
        ]
        origins.update(
            {f"unknown.{index}": cause.place.position() for index, cause in enumerate(first.gaps.values())}
        )
    return {"scenario": scenario, "origins": origins}
