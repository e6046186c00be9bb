"""Unknown values that come from other values."""

from __future__ import annotations

from typing import Callable

from ..machine import Machine
from ..values.affine import Affine
from ..values.lattice import held
from ..values.unknown import MISSING, Cause, Choice, Unknown, Value


def cause_of(m: Machine, *operands: Value) -> Cause:
    """The cause that is hardest to settle, since settling the others would not help."""
    causes = []
    for operand in operands:
        if isinstance(operand, Unknown):
            if operand.cause.subject is None:
                return operand.cause
            causes.append(operand.cause)
        elif isinstance(operand, Affine):
            causes.append(operand.innermost.cause)
        elif isinstance(operand, tuple) and any(isinstance(item, (Unknown, Affine)) for item in operand):
            causes.append(cause_of(m, *operand))
    return min(causes, key=lambda cause: cause.lost_in is not None) if causes else Cause(m.here())


def derive(m: Machine, *operands: Value, kind: str = "") -> Unknown:
    """The result of an operator."""
    result = m.unknown(kind)
    result.cause = cause_of(m, *operands)
    result.present = True
    return result


def part_of(m: Machine, whole: Unknown, key: Value = None) -> Value:
    """An attribute or an item of an unknown value."""
    is_word = isinstance(key, (str, int))
    part = Unknown(
        whole.cause, whole.kind if whole.kind in ("data", "module", "stale") else "", held(whole.holds)
    )
    part.library = whole.library
    part.site = (whole.site, key if is_word else None)
    if not is_word:
        if whole.name:
            part.cause = Cause(m.here())
        return part
    part.serial = whole.serial
    if not whole.name:
        return part
    name = f"{whole.name}.{key}"
    assigned = m.world.slots.get(("value", name), MISSING)
    return m.facts.named(part, name, m.here()) if assigned is MISSING else assigned


def over(m: Machine, choice: Choice, action: Callable[[Value], Value]) -> Value:
    """Act on each option. Programs test for None before they act, so that option is left out."""
    options = [option for option in choice.holds if option is not None and option is not MISSING]
    if not options:
        return Unknown(choice.cause)

    def arm(option: Value) -> Callable[[], Value]:
        return lambda: action(option)

    return m.fork([arm(option) for option in options], choice.cause)
