"""Write folded entries as a scenario's `script`, with `use` and `phase_*` only where they change."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ..sites import Site
from .base import Origins
from .fold import Repeat, leaves


class Entry(NamedTuple):
    value: Any  # None only sets the phase
    site: Site | None = None
    profiler: str | None = None
    phase: str | None = None


SETTERS: dict[str, Callable[[str], Any]] = {
    "profiler": lambda name: {"use": name},
    "phase": lambda phase: f"phase_{phase}",
}


class ScriptWriter:
    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self._current: dict[str, str | None] = {"profiler": "profiler", "phase": "train"}

    def write(self, entries: Iterable[Entry | Repeat], key: str = "script") -> list[Any]:
        script: list[Any] = []
        for entry in entries:
            if isinstance(entry, Repeat):
                self._enter(entry, script)
                calls = self.write(entry.body, f"{key}.{len(script)}.calls")
                if calls:
                    script.append({"repeat": entry.times, "calls": calls})
                continue
            for field in SETTERS:
                self._set(field, getattr(entry, field), script)
            if entry.value is not None:
                self._origins[f"{key}.{len(script)}"] = entry.site
                script.append(entry.value)
        return script

    def _set(self, field: str, value: str | None, script: list[Any]) -> None:
        if value is not None and value != self._current[field]:
            self._current[field] = value
            script.append(SETTERS[field](value))

    def _enter(self, repeat: Repeat, script: list[Any]) -> None:
        """Each round begins as the last one ended, so what differs between the two ends is set inside."""
        for field in SETTERS:
            values = [value for entry, _ in leaves(repeat.body) if (value := getattr(entry, field))]
            if values and values[0] == values[-1]:
                self._set(field, values[0], script)
            elif values:
                self._current[field] = None
