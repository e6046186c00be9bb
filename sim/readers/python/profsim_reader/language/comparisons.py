"""==, <, `is` and `in`."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Iterable

from ..machine import Machine
from ..values import affine
from ..values.affine import Affine
from ..values.derive import cause_of
from ..values.lattice import same
from ..values.objects import REST, Class, Dict, Instance, List, Modelled, Mutable, Range, Set, is_plain
from ..values.unknown import MISSING, Cause, Choice, External, Truth, Unknown, Value, negate
from . import attributes, errors, iteration, operators

_ORDERS: dict[type, Value] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def any_of(answers: Iterable[Truth]) -> Truth:
    result: Truth = False
    for answer in answers:
        if answer is True:
            return True
        result = result or answer
    return result


def all_of(answers: Iterable[Truth]) -> Truth:
    return negate(any_of(map(negate, answers)))


def _agreed(choice: Choice, answers: Iterable[Truth]) -> Truth:
    distinct = set(answers)
    return distinct.pop() if distinct in ({True}, {False}) else choice.cause


def _is_constant(value: Value) -> bool:
    """An outside name that stands for itself, as a member of an enumeration or a class does."""
    return isinstance(value, External) and value.truth is True


def identical(m: Machine, left: Value, right: Value) -> Truth:
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Choice):
            return _agreed(one, (identical(m, option, other) for option in one.holds))
        if isinstance(one, Unknown):
            if other is None and one.present:
                return False
            if isinstance(other, bool) and one.truth is not None and one.name:
                return one.truth is other
    if left is right or (isinstance(left, External) and same(left, right)):
        return True
    if _is_constant(left) and (_is_constant(right) or not isinstance(right, Unknown)):
        return False
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return cause_of(m, left, right)
    if operators.is_integer(left) and operators.is_integer(right) and bool not in (type(left), type(right)):
        return affine.is_equal(left, right)
    return same(left, right)


def equal(m: Machine, left: Value, right: Value) -> Truth:
    left, right = operators.unwrapped(left), operators.unwrapped(right)
    if is_plain(left) and is_plain(right):
        return bool(left == right)
    if operators.is_integer(left) and operators.is_integer(right):
        return affine.is_equal(left, right)
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Choice):
            return _agreed(one, (equal(m, option, other) for option in one.holds))
        if isinstance(one, Affine) and isinstance(other, float):
            return other.is_integer() and affine.is_equal(one, int(other))
        if isinstance(one, (Instance, Modelled)):
            method = attributes.special(m, one, "__eq__", own_only=True)
            if method is not MISSING:
                return operators.truth(m, m.invoke(method, other))
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        # A tensor may hold NaN, and so differ from itself.
        is_data = left is right and not isinstance(left, External)
        return cause_of(m, left) if is_data else identical(m, left, right)
    if type(left) is type(right) and isinstance(left, (tuple, List)):
        first, second = iteration.known_items(left), iteration.known_items(right)
        if first is None or second is None:
            return Cause(m.here())
        return len(first) == len(second) and all_of(equal(m, a, b) for a, b in zip(first, second))
    if isinstance(left, Dict) and isinstance(right, Dict):
        if REST in left.slots or REST in right.slots:
            return Cause(m.here())
        return left.slots.keys() == right.slots.keys() and all_of(
            equal(m, value, right.slots[key]) for key, value in left.slots.items()
        )
    has_fields = any(isinstance(one, Instance) and one.cls.fields is not None for one in (left, right))
    if left is not right and (has_fields or isinstance(left, Range)) and None not in (left, right):
        return Cause(m.here())
    return same(left, right)


def _less(m: Machine, left: Value, right: Value) -> Truth:
    if isinstance(left, Affine) and isinstance(right, float):
        return affine.is_less(left, math.ceil(right)) if math.isfinite(right) else right > 0
    if isinstance(right, Affine) and isinstance(left, float):
        return affine.is_less(math.floor(left), right) if math.isfinite(left) else left < 0
    if operators.is_integer(left) and operators.is_integer(right):
        return affine.is_less(left, right)
    return cause_of(m, left, right)


def ordered(m: Machine, op: type, left: Value, right: Value) -> Truth:
    left, right = operators.unwrapped(left), operators.unwrapped(right)
    if is_plain(left) and is_plain(right):
        try:
            return bool(_ORDERS[op](left, right))
        except TypeError as error:
            errors.fail(m, "TypeError", str(error))
    if isinstance(left, Instance):
        method = attributes.special(m, left, f"__{_ORDERS[op].__name__}__")
        if method is not MISSING:
            return operators.truth(m, m.invoke(method, right))
    if op is ast.Gt or op is ast.LtE:
        left, right = right, left
    answer = _less(m, left, right)
    return answer if op is ast.Lt or op is ast.Gt else negate(answer)


def contains(m: Machine, container: Value, item: Value) -> Truth:
    if isinstance(container, Choice):
        options = [option for option in container.holds if option is not None and option is not MISSING]
        return _agreed(container, (contains(m, option, item) for option in options))
    if isinstance(container, (str, bytes)):
        return operator.contains(container, item) if type(item) is type(container) else cause_of(m, item)
    if isinstance(container, Range) and isinstance(container.step, int) and container.step > 0:
        offset = operators.binary(m, ast.Sub, item, container.start)
        inside = all_of([ordered(m, ast.GtE, offset, 0), ordered(m, ast.Lt, item, container.stop)])
        return inside and all_of([inside, equal(m, operators.binary(m, ast.Mod, offset, container.step), 0)])
    if isinstance(container, (Dict, Set)):
        rest = container.slots.get(REST, MISSING)
        if is_plain(item) or isinstance(item, Mutable):
            found = container.slots.get(operators.unwrapped(item), MISSING)
            if isinstance(found, Choice) and MISSING in found.holds:
                return found.cause
            if found is MISSING and isinstance(container.viewed, Class) and str(item).startswith("__"):
                return Cause(m.here())  # Python and decorators add such names of their own
            return found is not MISSING or (rest is not MISSING and cause_of(m, rest))
        m.spend(len(container.slots))
        answer = any_of(equal(m, item, key) for key in container.slots if key is not REST)
        return answer or (rest is not MISSING and cause_of(m, rest))
    if isinstance(container, (Instance, Modelled)):
        method = attributes.special(m, container, "__contains__")
        if method is not MISSING:
            return operators.truth(m, m.invoke(method, item))
    items = None if isinstance(container, Unknown) else iteration.all_items(m, container)
    if items is None:
        return Cause(m.here())
    m.spend(len(items))
    return any_of(one is item or equal(m, one, item) for one in items)


def compare(m: Machine, op: type, left: Value, right: Value) -> Truth:
    if op is ast.Eq or op is ast.NotEq:
        answer = equal(m, left, right)
    elif op is ast.Is or op is ast.IsNot:
        answer = identical(m, left, right)
    elif op is ast.In or op is ast.NotIn:
        answer = contains(m, right, left)
    else:
        return ordered(m, op, left, right)
    return negate(answer) if op in (ast.NotEq, ast.IsNot, ast.NotIn) else answer
