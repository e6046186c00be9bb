from __future__ import annotations

from typing import Any

from ..capture.handlers import Read
from ..capture.outcome import Recording
from ..capture.profilers import ProfilerSpec
from ..capture.script import Event
from ..sites import Site
from ..store import Journal


class Watched:
    """One of the job's profiler objects."""

    def __init__(self, journal: Journal[Any], spec: ProfilerSpec, index: int | None) -> None:
        self.journal = journal
        self.spec = spec
        self.index = index
        """Its place among a script's profilers. None if Lightning makes the calls."""
        self.recording = Recording()
        """The last that was finished."""
        self.step_num = 0
        self.schedule: Any = None
        self.step_calls: dict[tuple[int, int], Call] = {}
        self.is_started = self.is_stopped = self.has_stepped = self.is_superseded = False
        self.handler_reads: list[Read] | None = None
        """A list while its handler runs."""
        # Under the safe policy.
        self.phase: str | None = None
        self.has_window = False


class Call:
    """A call on a profiler. Each line that calls step() has one, which serves all of its calls."""

    def __init__(self, watched: Watched, name: str, site: Site | None, value: Any = None) -> None:
        self.watched = watched
        self.name = name
        self.site = site
        self.value = value
        self.phase = watched.phase
        self.token = 0
        self.code: object = None  # which keeps its id from being used again
        self.is_eventful = False
        self.handler_reads: list[Read] = []
        self.has_prepared_again = False

    def event(self) -> Event:
        return Event(self.name, self.watched.index, self.site, self.value, self.phase)


def scheduled_action(profile: Any) -> str:
    action = getattr(profile, "_prev_schedule_action", profile.current_action)
    return str(getattr(action, "name", action))
