"""Progress bars, which pass their items through."""

from __future__ import annotations

import ast

from ..machine import Machine
from ..outside.library import Library
from ..runtime import iteration, lengths, operators
from ..runtime.iteration import Iterator
from ..runtime.models import Modelled, Native
from ..values.objects import Arguments
from ..values.unknown import MISSING, Value
from ..words import words
from .standard.builtin_functions import make_range

LIBRARY = Library()
LIBRARY.canonical = lambda path: (
    "tqdm." + path.rpartition(".")[2] if path.endswith((".tqdm", ".trange")) else path
)


_DISPLAY = words(
    "set_description set_description_str set_postfix set_postfix_str write refresh close n total"
)


class Bar(Modelled):
    def __init__(self, source: Value, arguments: Arguments) -> None:
        super().__init__()
        self.slots.update(iterable=source, given_total=arguments.named.get("total"))
        # A bar that is switched off, or wraps a loop, does not keep its count up to date.
        if source is None and arguments.named.get("disable", False) is False:
            self.slots["n"] = arguments.named.get("initial", 0)

    def attribute(self, m: Machine, name: str) -> Value:
        if name not in self.slots and name not in _DISPLAY and not hasattr(self, "do_" + name.strip("_")):
            m.write(self, "n", MISSING)
            m.write(self, "given_total", m.unknown())
        return self.listed(m, name, "logging")

    def assign(self, m: Machine, name: str, value: Value) -> None:
        m.write(self, "given_total" if name == "total" else name, value)

    def do_iter(self, m: Machine, arguments: Arguments) -> Value:
        return iteration.iterate(m, self.slots["iterable"])

    def do_len(self, m: Machine, arguments: Arguments) -> Value:
        source, total = self.slots["iterable"], self.slots["given_total"]
        return total if source is None or isinstance(source, Iterator) else lengths.length(m, source)

    def do_enter(self, m: Machine, arguments: Arguments) -> Value:
        return self

    def do_exit(self, m: Machine, arguments: Arguments) -> None:
        return None

    def do_update(self, m: Machine, arguments: Arguments) -> None:
        if "n" in self.slots:
            m.write(self, "n", operators.binary(m, ast.Add, self.slots["n"], arguments.get(0, "n", 1)))


LIBRARY.model("tqdm", "tqdm")(lambda m, arguments: Bar(arguments.get(0, "iterable"), arguments))
LIBRARY.model("tqdm", "trange")(lambda m, arguments: Bar(make_range(m, arguments), arguments))
LIBRARY.model("rich", "progress.track")(lambda m, arguments: Bar(arguments.get(0, "sequence"), arguments))
LIBRARY.constants["tqdm.tqdm.write"] = lambda m: Native(lambda m, arguments: None)
