"""Code that runs an unknown number of times."""

from __future__ import annotations

from typing import NoReturn

from ..limits import Halt
from ..values.lattice import blur, covers, join
from ..values.objects import REST, List, Scope
from ..values.unknown import MISSING, Cause
from .events import Doubt, Repeat, shared_start
from .paths import Arm, Location, Path, Paths
from .signals import Ended, Vanished

_MOST_ROUNDS = 40
_ROUNDS_WITH_CHOICES = 4


def _absorb(m: Paths, path: Path, cause: Cause, round_index: int) -> list[Location]:
    """Join the state after a pass into the state before it, and return what had to change."""
    changed: list[Location] = []
    m.steps += len(path.writes)
    for (target, key), value in path.writes.items():
        before = target.slots.get(key, MISSING)
        is_unset = before is MISSING and (isinstance(target, (Scope, List)) or key is REST)
        if target.born > path.start.time or is_unset:
            m.write(target, key, value)
            if key is REST and target.born < path.start.time:
                changed.append((target, key))
        elif not covers(before, value, path.start.time if round_index else 1 << 62):
            changed.append((target, key))
            combine = join if round_index < _ROUNDS_WITH_CHOICES else blur
            m.write(target, key, combine(before, value, cause))
    return changed


def widen(m: Paths, one_pass: Arm, cause: Cause) -> tuple[Path, list[Location]]:
    """Make the state stand for any number of passes. Return a pass from that state, and what passes change.

    The ways out of that pass are left pending.
    """
    first = len(m.pending)
    changed: list[Location] = []
    for round_index in range(_MOST_ROUNDS):
        del m.pending[first:]
        path = m.explore(one_pass, cause)
        if path.signal is not None:
            return path, changed
        news = _absorb(m, path, cause, round_index)
        if not news:
            return path, changed
        changed += news
    raise Halt("the values in the loop at {here} do not settle")


def run_uncertain(m: Paths, one_pass: Arm, cause: Cause) -> NoReturn:
    """Run the rest of a loop that may end at any pass."""
    first = len(m.pending)
    path, _ = widen(m, one_pass, cause)
    if path.signal is not None:
        m.follow(path)
        raise path.signal
    if not m.pending:
        end_endless(m, path, cause)
    if path.events:
        m.events.append(Doubt(cause, [Repeat(2, path.events)]))
        for way_out in m.pending[first:]:
            way_out.events = way_out.events[shared_start([way_out.events, path.events]) :]
            way_out.start = m.point()
    raise Vanished


def end_endless(m: Paths, path: Path, cause: Cause) -> NoReturn:
    endless = Cause(cause.place, "the loop at {here} does not end within the limit of 10^15 passes")
    m.events.append(Doubt(endless, [Repeat(2, path.events)], escapes=True))
    raise Ended
