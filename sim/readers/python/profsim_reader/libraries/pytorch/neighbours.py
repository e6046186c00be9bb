"""numpy's arrays, and the models of torchvision and timm."""

from __future__ import annotations

from ...machine import Machine
from ...outside.library import Library
from ...runtime import tensors
from ...values.objects import Arguments
from ...values.unknown import MISSING, Value
from . import names

LIBRARY = Library()
LIBRARY.model("numpy", "array asarray", "dtype")(names.from_data)
LIBRARY.model("numpy", "arange", "dtype")(names.arange)
LIBRARY.model("numpy.random", "randn rand")(
    lambda m, given: tensors.tensor(m, tensors.sizes(given.positional))
)
LIBRARY.model("numpy", "zeros ones empty", "shape dtype")(
    lambda m, given: tensors.tensor(m, tensors.sizes([given.get(0, "shape")]))
)


def _other_calls(m: Machine, path: str, arguments: Arguments) -> Value:
    is_model = path.startswith("torchvision.models.") and "Weights" not in path
    return m.unknown("module", "torch") if is_model or path == "timm.create_model" else MISSING


LIBRARY.other_calls = _other_calls
