"""A program while it is being composed."""

from __future__ import annotations

import functools
import textwrap
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from string import Template
from typing import TypeVar

import tomllib

from programs.imports import with_imports

Choice = TypeVar("Choice")
Form = dict[str, str]
"""Templates: its `text`, and any of `before`, which runs first, and `helper`, which defines $name."""

UNKNOWABLE_SHARE = 0.12


@dataclass
class Program:
    files: dict[str, str] = field(default_factory=dict)
    """By path. The program is train.py."""
    args: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    facts: list[str] = field(default_factory=list)
    """For `--set`: what the source does not say."""
    forms: set[str] = field(default_factory=set)
    knowable: bool = True
    one_profiler: bool = True
    plain_batches: bool = True
    """The model is called once in each batch and nowhere else, so a trace's batches can be compared."""


@functools.cache
def forms_of(topic: str) -> dict[str, Form]:
    return tomllib.loads((Path(__file__).parent / "forms" / f"{topic}.toml").read_text())


def lines(*parts: str) -> str:
    return "\n".join(part for part in parts if part)


def fill(template: str, /, **values: object) -> str:
    """Replace each $name. A value's lines are indented as its $name is, and an empty one leaves no line."""
    filled = []
    for line in textwrap.dedent(template).strip("\n").split("\n"):
        margin = " " * (len(line) - len(line.lstrip()))
        text = Template(line).substitute(values).replace("\n", "\n" + margin)
        if text.strip() or not line.strip():
            filled.append(text)
    return "\n".join(filled).rstrip()


def under(head: str, body: str) -> str:
    return f"{head}:\n{textwrap.indent(body or 'pass', '    ')}"


class Draft:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.program = Program()
        self.options: list[str] = []
        """Statements on the argparse `parser`."""
        # Some programs are nearly plain, so that each fault turns up in a small one too.
        self._richness = rng.choice([0.25, 0.5, 1.0, 1.0, 1.5])
        self._wants_unknown = rng.random() < UNKNOWABLE_SHARE
        self._names: Counter[str] = Counter()
        self._definitions: list[str] = []
        self._sibling_definitions: list[str] = []
        self._sibling_imports: list[str] = []
        self._sibling = rng.choice(["helpers", "perf_tools", "support.profiling"])
        self._layout = rng.choice(["top level", "main()", "main()", "all inside main()"])
        self.outer_scope = "nonlocal" if self._layout == "all inside main()" else "global"
        """The statement with which a function rebinds a name that `define` made."""

    def maybe(self, chance: float, form: str = "") -> bool:
        happens = self.rng.random() < chance * self._richness
        if happens and form:
            self.program.forms.add(form)
        return happens

    def pick(self, topic: str, forms: Mapping[str, Choice], plain_chance: float = 0) -> Choice:
        """One of the forms, which is noted. The first is the plain one."""
        name = self.rng.choice(list(forms)) if self.maybe(1 - plain_chance) else next(iter(forms))
        self.program.forms.add(f"{topic}: {name}")
        return forms[name]

    def form(self, topic: str, plain_chance: float = 0) -> Form:
        """One from forms/TOPIC.toml."""
        return self.pick(topic, forms_of(topic), plain_chance)

    def helper_of(self, form: Form, stem: str, /, **values: object) -> str:
        return self.helper(stem, form["helper"], **values) if "helper" in form else ""

    def takes_unknown(self, chance: float) -> bool:
        """Whether to write here the one thing, in some programs, that no reader can know."""
        if not self._wants_unknown or self.rng.random() > chance:
            return False
        self._wants_unknown = self.program.knowable = False
        return True

    def name(self, stem: str) -> str:
        self._names[stem] += 1
        return stem if self._names[stem] == 1 else f"{stem}{self._names[stem]}"

    def is_first(self, stem: str) -> bool:
        return self.name(stem) == stem

    def define(self, template: str, /, **values: object) -> None:
        """Add statements that run before the program's body, and whose names it sees."""
        self._definitions.append(fill(template, **values))

    def helper(self, stem: str, template: str, /, **values: object) -> str:
        """Define $name, here or in a module beside the program, and return how the program spells it.

        The template may use imports and its own parameters, and no other name of the program's.
        """
        name = self.name(stem)
        text = fill(template, name=name, **values)
        if not self.maybe(0.3, "sibling module"):
            self._definitions.append(text)
            return name
        self._sibling_definitions.append(text)
        statement, spelling = self.rng.choice(
            [
                (f"import {self._sibling}", f"{self._sibling}.{name}"),
                (f"import {self._sibling} as shared", f"shared.{name}"),
                (f"from {self._sibling} import {name}", name),
                (f"from {self._sibling} import {name} as {name}_", f"{name}_"),
            ]
        )
        self._sibling_imports.append(statement)
        return spelling

    def finish(self, body: str) -> Program:
        self.program.forms.add(f"layout: {self._layout}")
        parts = [*self._command_line(), *self._definitions]
        call_main = under('if __name__ == "__main__"', "main()")
        if self._layout == "top level":
            parts.append(body)
        elif self._layout == "main()":
            parts += [under("def main()", body), call_main]
        else:
            parts = [under("def main()", "\n\n".join([*parts, body])), call_main]
        files = self.program.files
        files["train.py"] = with_imports(self.rng, "\n\n".join(parts), self._sibling_imports)
        if self._sibling_definitions:
            path = self._sibling.replace(".", "/") + ".py"
            files[path] = with_imports(self.rng, "\n\n".join(self._sibling_definitions), [])
            if "/" in path:
                files[path.split("/")[0] + "/__init__.py"] = ""
        return self.program

    def _command_line(self) -> list[str]:
        if not self.options:
            return []
        parser = lines("parser = argparse.ArgumentParser()", *self.options)
        forms = {
            "parse_args": lines(parser, "args = parser.parse_args()"),
            "parse_known_args": lines(parser, "args, _ = parser.parse_known_args()"),
            "sys.argv": lines(parser, "args = parser.parse_args(sys.argv[1:])"),
            "in a function": lines(
                under("def read_flags()", lines(parser, "return parser.parse_args()")), "args = read_flags()"
            ),
        }
        return [self.pick("argparse", forms)]
