"""OmegaConf: dicts whose keys are attributes too, and whose values may refer to one another."""

from __future__ import annotations

import re

from ...machine import Machine
from ...messages import Json
from ...outside.library import Library
from ...runtime import containers
from ...values.contents import known_items
from ...values.objects import REST, Arguments, Config, Dict, Instance, List
from ...values.unknown import MISSING, Deferred, Unknown, Value, all_are, loaded
from . import files

LIBRARY = Library()
_REFERENCE = re.compile(r"\$\{(\w+(?:\.\w+)*)\}")


class Reference(Deferred):
    """`${a.b}`, which is looked up each time that it is read."""

    __slots__ = ("text",)

    def __init__(self, m: Machine, text: str, root: Config) -> None:
        busy: list[bool] = []

        def look_up() -> Value:
            found = _REFERENCE.fullmatch(text)
            value: Value = root if found and not busy else MISSING
            busy.append(True)
            for key in found[1].split(".") if found else ():
                value = loaded(value.slots.get(key, MISSING)) if isinstance(value, Config) else MISSING
            busy.pop()
            return Unknown(self.cause) if value is MISSING else value

        super().__init__(m.here(), look_up)
        self.text = text


def as_config(m: Machine, value: Value, root: Config | None = None) -> Value:
    """A deep copy, whose references are to the copy."""
    if isinstance(value, Reference) or (isinstance(value, str) and "${" in value):
        return Reference(m, value.text if isinstance(value, Reference) else value, root or Config())
    if isinstance(value, List) and (items := known_items(value)) is not None:
        return containers.new_list(m, [as_config(m, item, root) for item in items])
    if not isinstance(value, Dict) and not (isinstance(value, Instance) and value.cls.fields):
        return m.unknown() if value == "???" or isinstance(value, (List, Instance)) else value
    config = Config()
    m.spend(len(value.slots))
    config.slots.update({key: as_config(m, item, root or config) for key, item in value.slots.items()})
    return config


def _merged(m: Machine, base: Value, later: Value) -> Value:
    if not isinstance(base, Dict) or not isinstance(later, Dict):
        return later
    result = Config()
    if REST in later.slots:
        return m.unknown("config", "omegaconf")
    result.slots.update(base.slots)
    result.slots.update({key: _merged(m, base.slots.get(key), item) for key, item in later.slots.items()})
    return result


@LIBRARY.model("omegaconf.OmegaConf", "merge unsafe_merge", keywords="")
def _merge(m: Machine, arguments: Arguments) -> Value:
    result: Value = Config()
    for part in (as_config(m, one) for one in arguments.positional):
        if not isinstance(part, Config):
            return MISSING
        result = _merged(m, result, part)
    return as_config(m, result)


@LIBRARY.model("omegaconf.OmegaConf", "load", keywords="")
def _load(m: Machine, arguments: Arguments) -> Value:
    tree = files.read_config(m, files.file_named_by(m, arguments.get(0)))
    return MISSING if tree is MISSING else as_config(m, files.as_value(m, tree))


@LIBRARY.model("omegaconf.OmegaConf", "create", keywords="")
def _create(m: Machine, arguments: Arguments) -> Value:
    given = arguments.get(0, default=Dict())
    return as_config(m, given) if isinstance(given, Dict) else MISSING


@LIBRARY.model("omegaconf.OmegaConf", "from_cli from_dotlist", keywords="")
def _from_words(m: Machine, arguments: Arguments) -> Value:
    words = known_items(arguments.get(0) or m.external("sys.argv"))
    words = words if arguments.get(0) or words is None else words[1:]
    if not all_are(words, str) or not all("=" in word for word in words):
        return MISSING
    tree: Json = {}
    for path, _, word in (word.partition("=") for word in words):
        *sections, last = path.split(".")
        inner = tree
        for key in sections:
            inner = inner.setdefault(key, {}) if isinstance(inner.get(key, {}), dict) else {}
        inner[last] = ... if word[:1] in "[{'\"" else files.plain("=" + word)
    return as_config(m, files.as_value(m, tree))


def _resolved(m: Machine, value: Value) -> Value:
    value = loaded(value)
    m.spend(1)
    if not isinstance(value, Config):
        return value
    result = Dict()
    result.slots.update({key: _resolved(m, item) for key, item in value.slots.items()})
    return result


@LIBRARY.model("omegaconf.OmegaConf", "to_container", keywords="resolve throw_on_missing")
def _to_container(m: Machine, arguments: Arguments) -> Value:
    return _resolved(m, arguments.get(0)) if isinstance(arguments.get(0), Config) else MISSING


LIBRARY.model(
    "omegaconf", "OmegaConf.set_struct OmegaConf.set_readonly OmegaConf.resolve open_dict read_write"
)(lambda m, arguments: m.unknown(library="logging"))
LIBRARY.model("omegaconf", "OmegaConf.to_yaml")(lambda m, arguments: m.unknown("text"))
