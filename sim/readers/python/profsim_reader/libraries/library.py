"""The models of one package."""

from __future__ import annotations

from typing import Callable

from ..machine import Machine
from ..values.objects import Arguments, Model
from ..values.unknown import MISSING, Value


class Library:
    def __init__(self) -> None:
        self.models: dict[str, Model] = {}
        self.constants: dict[str, Callable[[Machine], Value]] = {}
        # The one spelling of a name that the package offers under several.
        self.canonical: Callable[[str], str] = lambda path: path
        # These two may return MISSING, as a model may.
        self.other_calls: Callable[[Machine, str, Arguments], Value] = lambda *_: MISSING
        self.inherited: Callable[[Machine, Value, str, str], Value] = lambda *_: MISSING

    def model(self, prefix: str, names: str) -> Callable[[Model], Model]:
        def register(model: Model) -> Model:
            self.models.update({f"{prefix}.{name}": model for name in names.split()})
            return model

        return register
