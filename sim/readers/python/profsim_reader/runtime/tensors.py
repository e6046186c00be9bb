"""Tensors' shapes, as far as they give a loop its length."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Sequence
from typing import Optional

from ..flow.passes import COMPUTATION, PREPARATION
from ..machine import Machine
from ..values.affine import is_integer
from ..values.contents import known_items
from ..values.objects import Arguments, List, Range, has_only, is_plain
from ..values.unknown import MISSING, Unknown, Value, all_are
from ..words import words
from . import batches, containers, lengths

_KEEPS_SHAPE = words("""
    to cpu cuda float double half long int bool bfloat16 type type_as clone detach contiguous requires_grad_
    pin_memory numpy astype copy abs sin cos tanh exp log sqrt square sign relu sigmoid softmax clamp round
    neg flip roll cumsum normal_ uniform_ zero_ fill_
""")
MODULE_RETURNS_ITSELF = words("""
    to cuda cpu half float double bfloat16 train eval requires_grad_ to_empty
""")
FORMAT_KEYWORDS = "dtype device requires_grad generator pin_memory non_blocking memory_format layout"
_ELEMENTWISE = re.compile(r"(add|sub|mul|div|clamp|copy|random|masked_fill|abs|pow|lerp)_")
_REDUCES = words("sum mean prod amax amin argmax argmin any all")

# None if it is not known.
Shape = Optional[Sequence[Value]]


def tensor(m: Machine, shape: Shape = None, rank: int = PREPARATION) -> Unknown:
    batches.maybe_work(m, rank)
    result = m.unknown("data", "torch")
    result.shape = None if shape is None else tuple(shape)
    return result


def shape_of(value: Value) -> tuple[Value, ...] | None:
    return value.shape if isinstance(value, Unknown) and value.kind == "data" else None


def sizes(values: list[Value]) -> Shape:
    """Sizes that are given one by one, or as one sequence."""
    if len(values) == 1 and isinstance(values[0], (tuple, List)):
        return known_items(values[0])
    return None if len(values) == 1 and getattr(values[0], "kind", "length") != "length" else values


def nested_shape(value: Value) -> Shape:
    if isinstance(value, (int, float)):
        return ()
    items = known_items(value) if isinstance(value, (List, tuple, Range)) else None
    if items is None:
        return shape_of(value)
    inner = nested_shape(items[0]) if items else ()
    return None if inner is None else (len(items), *inner)


def arithmetic(m: Machine, op: type, left: Value, right: Value) -> Unknown:
    first, second = (() if isinstance(one, (int, float)) else shape_of(one) for one in (left, right))
    shape: Shape = None
    if first is not None and second is not None and is_plain((first, second)):
        if op is not ast.MatMult:
            pairs = zip((1,) * (len(second) - len(first)) + first, (1,) * (len(first) - len(second)) + second)
            shape = [a if b == 1 else b for a, b in pairs]
        elif 0 < len(second) <= 2 and first:
            shape = first[:-1] + second[1:]
    return tensor(m, shape, COMPUTATION)


def index(m: Machine, source: Unknown, key: Value) -> Unknown:
    if source.shape is None:
        return tensor(m)
    keys, rest = key if isinstance(key, tuple) else (key,), list(source.shape)
    shape: list[Value] = []
    for one in keys:
        if one is None:
            shape.append(1)
        elif not rest or not (isinstance(one, slice) or is_integer(one)):
            return tensor(m)
        elif isinstance(one, slice):
            shape.append(lengths.sliced_length(m, rest.pop(0), one))
        else:
            rest.pop(0)
    return tensor(m, shape + rest)


def _reshaped(shape: Shape, wanted: Shape) -> Shape:
    if wanted is None or -1 not in wanted:
        return wanted
    if not all_are(shape, int) or not all_are(wanted, int) or 0 in wanted:
        return None
    return [math.prod(shape) // -math.prod(wanted) if size == -1 else size for size in wanted]


def _pieces(m: Machine, shape: Shape, name: str, arguments: Arguments) -> Value:
    size = arguments.get(0, "chunks" if name == "chunk" else "split_size")
    if not all_are(shape, int) or not isinstance(size, int) or arguments.get(1, "dim", 0) != 0 or size < 1:
        return MISSING
    size = -(-shape[0] // size) if name == "chunk" else size
    if not 0 < shape[0] <= 1000 * size:
        return MISSING
    return tuple(tensor(m, (min(size, shape[0] - start), *shape[1:])) for start in range(0, shape[0], size))


def tensor_method(m: Machine, source: Unknown, name: str, arguments: Arguments) -> Value:
    shape, first = source.shape, arguments.get(0, "dim")
    if name.endswith("_") and name not in _KEEPS_SHAPE and not _ELEMENTWISE.fullmatch(name):
        source.shape = None
        return MISSING
    if not has_only(f"{FORMAT_KEYWORDS} dim keepdim min max chunks split_size", arguments):
        return MISSING
    if name in _KEEPS_SHAPE:
        return tensor(m, shape)
    if name in ("view", "reshape"):
        return tensor(m, _reshaped(shape, sizes(arguments.positional)))
    if shape is None:
        return MISSING
    if name == "size" and first is None:
        return shape
    if name in ("split", "chunk") and shape:
        return _pieces(m, shape, name, arguments)
    if name == "tolist" and shape:
        return containers.vague_list(m, shape[0], m.unknown("data"))
    if isinstance(first, int) and name == "unsqueeze":
        position = first % (len(shape) + 1)
        return tensor(m, (*shape[:position], 1, *shape[position:]))
    if not isinstance(first, int) or not -len(shape) <= first < len(shape):
        return MISSING
    keeps, position = arguments.get(1, "keepdim", False), first % len(shape)
    if name in _REDUCES and isinstance(keeps, bool):
        return tensor(m, (*shape[:position], *[1] * keeps, *shape[position + 1 :]), COMPUTATION)
    return shape[first] if name == "size" else MISSING
