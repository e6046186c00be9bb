"""Flags that fill a function's parameters or a dataclass's fields: tyro, fire, typer and HfArgumentParser."""

from __future__ import annotations

import ast

from ...flow.facts import parse
from ...machine import Machine
from ...outside.library import Library
from ...runtime.models import Modelled
from ...values.contents import known_items
from ...values.objects import Arguments, Class, Function, Mutable
from ...values.unknown import MISSING, External, Value

LIBRARY = Library()
Flags = dict[str, Value]


def read_flags(m: Machine) -> Flags | None:
    """`--a-b 1`, `--a_b=1` and `--a-b`, by name. None if any word has another form."""
    m.seen.flags = True
    words = [
        part for word in m.request.flags for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    flags: Flags = {}
    for before, word, following in zip(["", *words], words, [*words[1:], "--"]):
        if word.startswith("--"):
            is_open = m.request.has_open_flags and "$" in following
            value = True if following.startswith("--") else m.unknown() if is_open else parse(following)
            flags[word[2:].replace("-", "_")] = value
        elif not before.startswith("--"):
            return None
    return flags


def _take(flags: Flags, path: str) -> Value:
    section, dot, name = path.rpartition(".")
    is_negated = flags.pop(f"{section}{dot}no_{name}", None) is True
    return False if is_negated else flags.pop(path, MISSING)


def _annotated_class(m: Machine, annotation: ast.expr | None, scope: Mutable) -> Class | None:
    found = scope.slots.get(getattr(annotation, "id", None))
    return found if isinstance(found, Class) and found.fields is not None else None


def _fill(m: Machine, cls: Class, flags: Flags, prefix: str = "") -> Value:
    named = {}
    for name, default in (cls.fields or {}).items():
        value = _take(flags, prefix + name)
        inner = _annotated_class(m, *cls.annotations.get(name, (None, cls)))
        is_required = default is MISSING or (
            isinstance(default, Modelled) and not {"default", "default_factory"} & default.slots.keys()
        )
        # A default of the section's own would have to be copied and changed, so its flags stay unread.
        if inner and (is_required or getattr(default, "slots", {}).get("default_factory") is inner):
            value = _fill(m, inner, flags, f"{prefix}{name}.")
        elif value is MISSING and is_required:
            value = m.facts.named(m.unknown(), name, m.here())
        if value is not MISSING:
            named[name] = value
    return m.call(cls, Arguments(m.here(), [], named))


def _call_with_flags(m: Machine, function: Function, flags: Flags) -> Value:
    signature, named = function.node.args, {}
    for parameter in (*signature.args, *signature.kwonlyargs):
        name = parameter.arg
        value, default = _take(flags, name), function.defaults.get(name, MISSING)
        if (
            value is MISSING
            and default is MISSING
            and (cls := _annotated_class(m, parameter.annotation, function.scope))
        ):
            value = _fill(m, cls, flags, name + ".")
        if value is MISSING and (default is MISSING or getattr(default, "library", "") == "typer"):
            value = m.facts.named(m.unknown(), name, m.here())
        if value is not MISSING:
            named[name] = value
    return (
        MISSING
        if flags and not signature.kwarg
        else m.call(function, Arguments(m.here(), [], {**named, **flags}))
    )


@LIBRARY.model("fire", "Fire", keywords="")
@LIBRARY.model("tyro", "cli", keywords="description prog use_underscores")
def run_with_flags(m: Machine, arguments: Arguments) -> Value:
    target, flags = arguments.get(0), read_flags(m)
    if flags is not None and isinstance(target, Function):
        return _call_with_flags(m, target, flags)
    if flags is None or not isinstance(target, Class) or target.fields is None:
        return MISSING
    result = _fill(m, target, flags)
    return MISSING if flags else result


class HfArgumentParser(Modelled):
    def __init__(self, m: Machine, arguments: Arguments) -> None:
        super().__init__()
        given = arguments.get(0, "dataclass_types")
        self.classes = [given] if isinstance(given, (Class, External)) else known_items(given)

    def attribute(self, m: Machine, name: str) -> Value:
        if name == "add_argument":
            m.write(self, "has_other_flags", True)
        return self.listed(m, name, "transformers")

    def do_parse_args_into_dataclasses(self, m: Machine, arguments: Arguments) -> Value:
        flags = read_flags(m)
        if flags is None or self.classes is None or self.slots or arguments.values():
            return m.unknown(library="transformers")
        is_own = [isinstance(cls, Class) and cls.fields is not None for cls in self.classes]
        results = [
            _fill(m, cls, flags) if own and isinstance(cls, Class) else m.unknown()
            for cls, own in zip(self.classes, is_own)
        ]
        for index, cls in enumerate(self.classes):
            if getattr(cls, "path", "").endswith("TrainingArguments") and is_own.count(False) == 1:
                results[index] = m.call(cls, Arguments(m.here(), [], flags))
        return tuple(results)
