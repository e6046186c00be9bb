"""What is known of the packages that programs import. A package's models load when it is first used."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ..packages import MODELS, TRANSPARENT_DECORATORS, is_trusted
from ..values.objects import Arguments, Instance, Native
from ..values.unknown import MISSING, External, Unknown, Value

if TYPE_CHECKING:
    from ..machine import Machine
    from .library import Library


def is_transparent_decorator(decorator: Unknown) -> bool:
    path = decorator.path if isinstance(decorator, External) else (decorator.fields or {}).get("made_by", "")
    return is_trusted(decorator.library) and path.rpartition(".")[2] in TRANSPARENT_DECORATORS


@cache
def _library(root: str) -> Library | None:
    if root not in MODELS:
        return None
    library: Library = import_module("." + MODELS[root], __name__).LIBRARY
    return library


@cache
def _library_of(path: str) -> Library | None:
    root, dot, _ = path.partition(".")
    return _library(root) if dot else None


def has_model(path: str) -> bool:
    library = _library_of(path)
    return library is not None and path in library.models


def external(m: Machine, path: str) -> Value:
    library = _library_of(path)
    path = library.canonical(path) if library else path
    library = _library_of(path)
    patched = m.world.slots.get(("patched", path), MISSING)
    if patched is not MISSING:
        return patched
    if library and path in library.constants:
        return library.constants[path](m)
    value = External(m.here(), path)
    value.present = is_trusted(value.library)
    if library and (path in library.models or value.library == "builtins" or "Profiler" in path):
        value.truth = True
    return m.facts.supplied(value)


def exported_names(module: Value) -> list[str]:
    """The modelled names that `from module import *` brings."""
    prefix = getattr(module, "path", "") + "."
    library = _library_of(prefix)
    paths = [*library.models, *library.constants] if library else []
    return [
        path[len(prefix) :] for path in paths if path.startswith(prefix) and "." not in path[len(prefix) :]
    ]


def call(m: Machine, callee: External, arguments: Arguments) -> Value:
    from ..outside import unseen

    path, library = callee.path, _library_of(callee.path)
    result = MISSING
    if library and path in library.models:
        result = library.models[path](m, arguments)
    elif library:
        result = library.other_calls(m, path, arguments)
    if result is not MISSING:
        return result
    if "profil" in path.lower() and not is_trusted(callee.library):
        m.outside.may_profile = m.outside.may_profile or m.here()
    result = unseen.outside_result(m, callee.library, arguments, path.rpartition(".")[2])
    if isinstance(result, Unknown):
        result.fields = {"made_by": path}
    return result


def inherited(m: Machine, receiver: Value, base: Value, name: str) -> Value:
    """An attribute that an instance or a class has from a base class whose code is not read."""
    from ..outside import unseen

    path = getattr(base, "path", "")
    library, root = _library_of(path), path.partition(".")[0]
    found = library.inherited(m, receiver, path, name) if library else MISSING
    if found is not MISSING or path == "torch.profiler.profile":
        return found
    if name == "__init__" and is_trusted(root) and root not in ("builtins", "threading", "multiprocessing"):
        return Native(lambda m, arguments: unseen.outside_result(m, root, arguments, "") and None)
    member = m.unknown("inherited", root, holds=(receiver,))
    member.present = False
    member.site = (getattr(receiver, "site", None), name)
    if isinstance(receiver, Instance) and not name.startswith("__") and len(m.passes) == 1:
        return m.facts.named(member, f"{receiver.cls.name}.{name}", m.here())
    return member
