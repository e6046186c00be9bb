"""Arithmetic, comparison and truth."""

from __future__ import annotations

import ast
import operator
from typing import Callable

from .. import limits
from ..machine import Machine
from ..values import affine
from ..values.affine import Affine
from ..values.derive import derive
from ..values.lattice import held
from ..values.objects import REST, Dict, Instance, List, Modelled, Range, Set, is_plain
from ..values.unknown import MISSING, Cause, Choice, Text, Truth, Unknown, Value, negate
from . import attributes, containers, errors, iteration, text

_BINARY: dict[type, tuple[str, Callable[[Value, Value], Value]]] = {
    ast.Add: ("add", operator.add),
    ast.Sub: ("sub", operator.sub),
    ast.Mult: ("mul", operator.mul),
    ast.Div: ("truediv", operator.truediv),
    ast.FloorDiv: ("floordiv", operator.floordiv),
    ast.Mod: ("mod", operator.mod),
    ast.Pow: ("pow", operator.pow),
    ast.LShift: ("lshift", operator.lshift),
    ast.RShift: ("rshift", operator.rshift),
    ast.BitOr: ("or", operator.or_),
    ast.BitAnd: ("and", operator.and_),
    ast.BitXor: ("xor", operator.xor),
    ast.MatMult: ("matmul", operator.matmul),
}


def operator_name(op: type) -> str:
    return _BINARY[op][0]


def is_integer(value: Value) -> bool:
    return isinstance(value, (int, Affine))


def unwrapped(value: Value) -> Value:
    """A member of an IntEnum or a StrEnum acts as its value."""
    if type(value) is Instance and "_mixed_in" in value.slots:
        return value.slots["value"]
    return value


def truth(m: Machine, value: Value) -> Truth:
    if value is True or value is False:
        return value is True
    value = unwrapped(value)
    if isinstance(value, Choice):
        answers = {truth(m, option) for option in value.holds if option is not MISSING}
        answer = answers.pop() if len(answers) == 1 else None
        return answer if isinstance(answer, bool) else value.cause
    if isinstance(value, Unknown):
        if value.kind in ("loader", "dataset") and value.shape:
            return truth(m, value.shape[0])
        if value.kind == "loader":
            return True
        return value.cause if value.truth is None else value.truth
    if isinstance(value, Affine):
        return not affine.is_equal(value, 0)
    if isinstance(value, Dict) and len(value.slots) > (REST in value.slots):
        return True
    if isinstance(value, (List, Dict, Range)):
        return truth(m, iteration.length(m, value))
    if isinstance(value, Instance):
        for name in ("__bool__", "__len__"):
            method = attributes.special(m, value, name, own_only=True)
            if method is not MISSING:
                return truth(m, m.invoke(method))
        if attributes.extends_container(value):
            return Cause(m.here())
    return bool(value)


def as_value(m: Machine, answer: Truth) -> Value:
    if isinstance(answer, bool):
        return answer
    result = m.unknown("flag")
    result.cause = answer
    return result


def _is_too_large(op: type, left: Value, right: Value) -> bool:
    if op is ast.Pow and isinstance(left, int) and isinstance(right, int):
        return abs(left) > 1 and left.bit_length() * right > 2 * limits.INTEGER_BITS
    if op is ast.LShift and isinstance(right, int):
        return right > limits.INTEGER_BITS
    if op is ast.Mult:
        for sequence, count in ((left, right), (right, left)):
            if isinstance(sequence, (str, bytes, tuple)) and isinstance(count, int):
                return len(sequence) * count > limits.TEXT_LENGTH
    return op is ast.Mod and isinstance(left, bytes)


def bounded(m: Machine, value: Value) -> Value:
    if isinstance(value, int) and value.bit_length() > limits.INTEGER_BITS:
        return m.too_large(f"{limits.INTEGER_BITS:,} bits")
    if isinstance(value, (str, bytes, tuple)):
        m.steps += len(value) >> (3 if isinstance(value, tuple) else 7)
        if len(value) > limits.TEXT_LENGTH:
            return text.too_long(m)
    return value


def _plain(m: Machine, op: type, left: Value, right: Value) -> Value:
    if _is_too_large(op, left, right):
        return m.too_large(f"{limits.INTEGER_BITS:,} bits or {limits.TEXT_LENGTH:,} items")
    try:
        return bounded(m, _BINARY[op][1](left, right))
    except (ArithmeticError, TypeError, ValueError) as error:
        errors.fail(m, type(error).__name__, str(error))


def _affine(m: Machine, op: type, left: Value, right: Value) -> Value:
    if op is ast.Add or op is ast.Sub:
        return affine.add(left, right, 1 if op is ast.Add else -1)
    if op is ast.Mult and not (isinstance(left, Affine) and isinstance(right, Affine)):
        return affine.scale(left, right) if isinstance(left, Affine) else affine.scale(right, left)
    if isinstance(right, int) and right > 0 and not m.loops.ignores_remainders:
        if op is ast.FloorDiv or op is ast.Mod:
            return affine.divide(left, right)[op is ast.Mod]
        if op is ast.BitAnd and right & (right + 1) == 0:
            return affine.divide(left, right + 1)[1]
    return derive(m, left, right)


def _overloaded(m: Machine, op: type, left: Value, right: Value) -> Value:
    for owner, other, prefix in ((left, right, ""), (right, left, "r")):
        if isinstance(owner, (Instance, Modelled)):
            method = attributes.special(m, owner, f"__{prefix}{operator_name(op)}__")
            if method is not MISSING:
                return m.invoke(method, other)
    return MISSING


def _is_text(value: Value) -> bool:
    return isinstance(value, (str, Text)) or (isinstance(value, Unknown) and value.kind == "text")


def binary(m: Machine, op: type, left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int and (op is ast.Add or op is ast.Sub):
        return bounded(m, left + right if op is ast.Add else left - right)
    left, right = unwrapped(left), unwrapped(right)
    if op is ast.Mod and isinstance(left, str):
        return text.percent(m, left, right)
    if type(left) is tuple and (type(right) is tuple or type(right) is int):
        return _plain(m, op, left, right)
    if is_plain(left) and is_plain(right):
        return _plain(m, op, left, right)
    if is_integer(left) and is_integer(right):
        return _affine(m, op, left, right)
    result = _overloaded(m, op, left, right)
    if result is MISSING and (isinstance(left, (List, Dict, Set)) or isinstance(right, List)):
        result = containers.combine(m, op, left, right)
    if result is not MISSING:
        return result
    if op is ast.Add and (_is_text(left) or _is_text(right)):
        return text.concatenate(m, [text.to_text(m, left), text.to_text(m, right)])
    if op is ast.Div and _is_text(right):
        return text.concatenate(m, [text.to_text(m, left), "/", right])
    if any(isinstance(value, Unknown) and value.kind == "data" for value in (left, right)):
        from ..libraries.pytorch.tensors import arithmetic

        return arithmetic(m, op, left, right)
    unknown = derive(m, left, right)
    unknown.holds = held((left, right))
    return unknown


def unary(m: Machine, op: type, value: Value) -> Value:
    if op is ast.Not:
        return as_value(m, negate(truth(m, value)))
    if op is ast.USub:
        return -value if isinstance(value, (int, float)) else binary(m, ast.Mult, value, -1)
    if op is ast.Invert:
        return ~int(value) if isinstance(value, int) else derive(m, value)
    return value
