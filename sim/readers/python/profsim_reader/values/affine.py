"""Integers of the form base + stride * k, which stand for many passes of a loop at once.

Every comparison answers for k = 0, and narrows the range of k to where that answer holds.
"""

from __future__ import annotations

from math import gcd
from typing import TYPE_CHECKING, Union

from .unknown import Cause, Value, tick

if TYPE_CHECKING:
    from typing_extensions import TypeGuard


class Variable:
    """A k, which ranges over 0 <= k < bound."""

    def __init__(self, bound: int, cause: Cause) -> None:
        self.bound = bound
        self.cause = cause
        self.serial = tick()
        self.is_closed = False
        # Periods that many times longer would keep a remainder constant.
        self.multipliers: set[int] = set()
        # Non-negative amounts that also depend on the variables of enclosing loops.
        self.constraints: list[Affine] = []

    def close(self) -> None:
        """Fix k at its last value, and make the enclosing loops keep every answer given."""
        for amount in self.constraints:
            strides = dict(amount.strides)
            worst = min(strides.pop(self) * (self.bound - 1), 0)
            _keep_non_negative(affine(amount.base + worst, strides))
        self.is_closed = True


class Affine:
    __slots__ = ("base", "strides")

    def __init__(self, base: int, strides: dict[Variable, int]) -> None:
        self.base = base
        self.strides = strides

    @property
    def innermost(self) -> Variable:
        return max(self.strides, key=lambda variable: variable.serial)


Integer = Union[int, Affine]


def affine(base: int, strides: dict[Variable, int]) -> Integer:
    live = {}
    for variable, stride in strides.items():
        if variable.is_closed:
            base += stride * (variable.bound - 1)
        elif stride:
            live[variable] = stride
    return Affine(base, live) if live else base


def current(number: Integer) -> Integer:
    return affine(number.base, number.strides) if isinstance(number, Affine) else number


def add(left: Integer, right: Integer, sign: int = 1) -> Integer:
    base, strides = (left.base, dict(left.strides)) if isinstance(left, Affine) else (left, {})
    if not isinstance(right, Affine):
        return affine(base + sign * right, strides)
    for variable, stride in right.strides.items():
        strides[variable] = strides.get(variable, 0) + sign * stride
    return affine(base + sign * right.base, strides)


def scale(number: Integer, factor: int) -> Integer:
    if not isinstance(number, Affine):
        return number * factor
    return affine(number.base * factor, {key: stride * factor for key, stride in number.strides.items()})


def _keep_non_negative(amount: Integer) -> None:
    if not isinstance(amount, Affine):
        return
    variable = amount.innermost
    stride = amount.strides[variable]
    if stride < 0:
        variable.bound = min(variable.bound, amount.base // -stride + 1)
    if len(amount.strides) > 1:
        variable.constraints.append(amount)


def is_less(left: Integer, right: Integer) -> bool:
    gap = add(left, right, -1)
    if not isinstance(gap, Affine):
        return gap < 0
    _keep_non_negative(add(-1, gap, -1) if gap.base < 0 else gap)
    return gap.base < 0


def is_equal(left: Integer, right: Integer) -> bool:
    gap = add(left, right, -1)
    if isinstance(gap, Affine) and gap.base > 0:
        return not is_less(0, gap)
    return not is_less(gap, 0) and not is_less(0, gap)


def divide(number: Integer, divisor: int) -> tuple[Integer, Integer]:
    """divmod, for a positive divisor."""
    number = current(number)
    if not isinstance(number, Affine):
        return divmod(number, divisor)
    whole = {key: stride // divisor for key, stride in number.strides.items() if stride % divisor == 0}
    partial = {key: stride for key, stride in number.strides.items() if stride % divisor}
    for variable, stride in partial.items():
        variable.multipliers.add(divisor // gcd(stride, divisor))
    remainder = affine(number.base % divisor, partial)
    _keep_non_negative(remainder)
    _keep_non_negative(add(divisor - 1, remainder, -1))
    return affine(number.base // divisor, whole), remainder


def pin(number: Integer) -> int:
    """The number itself, at the price of skipping no passes."""
    number = current(number)
    if not isinstance(number, Affine):
        return number
    for variable in number.strides:
        variable.bound = 1
    return number.base


def is_integer(value: Value) -> TypeGuard[Integer]:
    return isinstance(value, (int, Affine))
