"""Hydra: the config that @hydra.main passes, which the core composes, and instantiate()."""

from __future__ import annotations

import os

from ...language import attributes, imports
from ...machine import Machine
from ...outside.library import Library
from ...runtime import containers
from ...runtime.models import Decorated, Native
from ...values.contents import known_items
from ...values.objects import REST, Arguments, Dict, Instance, List
from ...values.unknown import MISSING, Value, expect, loaded
from . import files
from .omega import as_config

LIBRARY = Library()
_OWN_KEYS = ("_target_", "_partial_", "_convert_", "_recursive_", "_args_")


def _composed(m: Machine, options: Arguments) -> Value:
    folder, name = options.get(0, "config_path") or ".", options.get(1, "config_name")
    if not isinstance(folder, str) or not isinstance(name, (str, type(None))) or not m.request.has_siblings:
        return MISSING
    if m.request.has_open_flags and any("$" in word.partition("=")[0] for word in m.request.flags):
        return MISSING
    script = options.place.source.path
    folder = os.path.abspath(os.path.join(os.path.dirname(script), folder))
    words = ["--config-path", folder, *(["--config-name", name] if name else []), *m.request.flags]
    key = " ".join(words)
    if key not in m.request.settings_files:
        answer = m.request.ask({"compose": [script, *words]})
        m.request.settings_files[key] = files.plain(answer["tree"]) if "tree" in answer else MISSING
    tree = m.request.settings_files[key]
    if tree is MISSING:
        return MISSING
    m.seen.flags = True
    m.note("hydra", f"reads its settings from Hydra's configs in {os.path.relpath(folder)}")
    return m.facts.overridden(m, as_config(m, files.as_value(m, tree)), "cfg")


@LIBRARY.model("hydra", "main")
def _main(m: Machine, options: Arguments) -> Value:
    def decorate(m: Machine, given: Arguments) -> Value:
        def run(m: Machine, passed: Arguments) -> Value:
            config = passed.get(0) or _composed(m, options)
            if config is MISSING:
                config = m.facts.named(m.unknown("config", "omegaconf"), "cfg", m.here())
            return m.invoke(given.get(0), config)

        return Decorated(given.get(0), run)

    return Native(decorate)


def _named_by(m: Machine, path: str) -> Value:
    module, _, name = path.rpartition(".")
    found = attributes.find(m, imports.import_module(m, module), name) if module else MISSING
    return m.unknown(library="") if found is MISSING else found


def _built(m: Machine, value: Value) -> Value:
    value = loaded(value)
    if isinstance(value, List) and (items := known_items(value)) is not None:
        return containers.new_list(m, [_built(m, item) for item in items])
    if not isinstance(value, (Dict, Instance)) or not isinstance(value, Dict) and not value.cls.fields:
        return value
    if "_target_" in value.slots:
        return _make(m, value, Arguments(m.here(), []))
    result = type(value)() if isinstance(value, Dict) else Dict()
    result.slots.update({key: _built(m, item) for key, item in value.slots.items()})
    return result


def _make(m: Machine, config: Dict | Instance, given: Arguments) -> Value:
    keys, node = {key: loaded(item) for key, item in config.slots.items()} | given.named, m.node
    is_recursive, is_partial = keys.get("_recursive_", True), keys.get("_partial_", False)
    if (
        not isinstance(keys["_target_"], str)
        or REST in keys
        or {type(is_recursive), type(is_partial)} != {bool}
    ):
        return m.call(m.unknown(library=""), given.replace([config, *given.positional]))
    positional = given.positional or known_items(keys.get("_args_", ())) or []
    named = {
        expect(key, str): _built(m, one) if is_recursive else one
        for key, one in keys.items()
        if key not in _OWN_KEYS
    }
    callee, m.node = _named_by(m, keys["_target_"]), node
    if is_partial:
        callee, positional = m.external("functools.partial"), [callee, *positional]
    return m.call(callee, given.replace(positional, named))


@LIBRARY.model("hydra.utils", "instantiate call")
def instantiate(m: Machine, arguments: Arguments) -> Value:
    config = arguments.get(0, "config")
    rest = arguments.replace(
        arguments.positional[1:], {key: one for key, one in arguments.named.items() if key != "config"}
    )
    if isinstance(config, (Dict, Instance)) and "_target_" in config.slots:
        return _make(m, config, rest)
    if config is None or (isinstance(config, (Dict, List)) and not rest.values()):
        return _built(m, config)
    m.outside.may_profile = m.outside.may_profile or m.here()
    return MISSING
