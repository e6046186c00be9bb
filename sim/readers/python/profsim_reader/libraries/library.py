"""The models of one package."""

from __future__ import annotations

from typing import Callable

from ..machine import Machine
from ..values.objects import Arguments, Model
from ..values.unknown import MISSING, Value


def has_only(keywords: str, arguments: Arguments) -> bool:
    return not arguments.more_named and arguments.named.keys() <= set(keywords.split())


def only_with(keywords: str, model: Model) -> Model:
    return lambda m, arguments: model(m, arguments) if has_only(keywords, arguments) else MISSING


class Library:
    def __init__(self) -> None:
        self.models: dict[str, Model] = {}
        self.constants: dict[str, Callable[[Machine], Value]] = {}
        # The one spelling of a name that the package offers under several.
        self.canonical: Callable[[str], str] = lambda path: path
        # These two may return MISSING, as a model may.
        self.other_calls: Callable[[Machine, str, Arguments], Value] = lambda *_: MISSING
        self.inherited: Callable[[Machine, Value, str, str], Value] = lambda *_: MISSING

    def model(self, prefix: str, names: str, keywords: str | None = None) -> Callable[[Model], Model]:
        """With `keywords`, a call that has any other is left to the handling of unknown code."""

        def register(model: Model) -> Model:
            known = model if keywords is None else only_with(keywords, model)
            self.models.update({f"{prefix}.{name}": known for name in names.split()})
            return model

        return register
