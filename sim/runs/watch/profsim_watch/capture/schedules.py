"""Describe a schedule without calling it, since a user's function may keep state."""

from __future__ import annotations

import bisect
import numbers
from typing import Any

NUMBERS = ("wait", "warmup", "active", "repeat", "skip_first", "skip_first_wait")
MOST_STRETCHES = 300
LONGEST_CYCLE = 1000


def spec_of(arguments: dict[str, Any]) -> dict[str, int] | None:
    """From the arguments of torch.profiler.schedule, if they are whole numbers."""
    given = {name: arguments[name] for name in NUMBERS if name in arguments}
    if not all(isinstance(value, numbers.Integral) and int(value) <= 10**15 for value in given.values()):
        return None
    return {name: int(value) for name, value in given.items() if value or name in NUMBERS[:3]}


def numbers_of(schedule: Any) -> dict[str, int] | None:
    """The numbers of a function that torch.profiler.schedule made."""
    code = getattr(schedule, "__code__", None)
    if code is None or schedule.__qualname__ != "schedule.<locals>.schedule_fn":
        return None
    if schedule.__module__ != "torch.profiler.profiler":
        return None
    return spec_of({name: cell.cell_contents for name, cell in zip(code.co_freevars, schedule.__closure__)})


class ObservedSchedule:
    """What a function of the user's own answered, for the steps that it was asked about."""

    def __init__(self) -> None:
        self._actions: list[str] = []
        self._ends: list[int] = []  # the first step past each stretch
        self._cycle: list[str] = []

    def observe(self, step: int, action: str) -> bool:
        """False if no schedule that a scenario can hold gives this answer and the earlier ones."""
        end = self._ends[-1] if self._ends else 0
        if self._cycle or step < end:
            return self._action_at(step) == action
        if step > end:
            self._extend("NONE", step)
        self._extend(action, step + 1)
        return len(self._ends) <= MOST_STRETCHES or self._find_cycle()

    def spec(self) -> dict[str, Any]:
        if self._cycle:
            return {"actions": self._cycle}
        stretches = zip(self._actions, [0, *self._ends], self._ends)
        return {"stretches": [[action, end - start] for action, start, end in stretches] or [["NONE", 1]]}

    def _action_at(self, step: int) -> str:
        if self._cycle:
            return self._cycle[step % len(self._cycle)]
        return self._actions[bisect.bisect_right(self._ends, step)]

    def _extend(self, action: str, end: int) -> None:
        if self._actions and self._actions[-1] == action:
            self._ends[-1] = end
        else:
            self._actions.append(action)
            self._ends.append(end)

    def _find_cycle(self) -> bool:
        step_count = self._ends[-1]
        if step_count > LONGEST_CYCLE * MOST_STRETCHES:
            return False
        actions = [self._action_at(step) for step in range(step_count)]
        seen = "".join(chr(len(action)) for action in actions)  # each action's name has a length of its own
        lengths = range(1, min(LONGEST_CYCLE, step_count // 2) + 1)
        self._cycle = actions[: next((each for each in lengths if seen.startswith(seen[each:])), 0)]
        return bool(self._cycle)
