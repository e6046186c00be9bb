"""Imports. A module beside the file is read; any other is a name from outside."""

from __future__ import annotations

import ast
import os
from functools import cache, partial
from typing import Callable

from .. import libraries, limits, packages, source
from ..flow.paths import outcome
from ..machine import Machine
from ..project import modules
from ..source import Place
from ..values.objects import Mutable, Scope, Slot, is_plain
from ..values.unknown import MISSING, Cause, Deferred, External, Value, loaded
from . import attributes, errors, names

_STARS = Slot()


def start_module(scope: Scope, name: str) -> None:
    scope.slots.update(__name__=name, __file__=os.path.abspath(scope.source.path), __doc__="", __package__="")


def _read(m: Machine, path: str) -> source.Source | None:
    """None for a file that cannot be read and has no profiler, which then counts as outside code."""
    sources = m.request.sources
    # One file has one name, however it was reached.
    path = os.path.abspath(path) if os.path.isabs(m.request.source.path) else os.path.relpath(path)
    if path not in sources:
        if _source_bytes(m) > limits.SOURCE_BYTES:
            limit = limits.SOURCE_BYTES >> 20
            raise limits.OutOfSteps(f"the modules imported by {{here}} pass the limit of {limit} MiB")
        try:
            sources[path] = source.load(path)
        except limits.InputError as error:
            if "rofile" in modules.text_of(path) and not m.assumes_set_up:
                raise
            m.note(path, f"assumes that {path} can be imported, though it could not be read: {error}")
    return sources.get(path)


def _source_bytes(m: Machine) -> int:
    return sum(len(module.source.text) for module in m.modules)


def _defers(m: Machine) -> bool:
    return m.defers_imports or _source_bytes(m) >= limits.EAGER_BYTES


def run_module(m: Machine, scope: Scope, name: str) -> None:
    start_module(scope, name)
    m.modules.append(scope)
    outer = m.scope, m.node
    m.scope = scope
    try:
        m.run_block(scope.source.tree.body)
    except limits.Halt:
        m.halted_at = m.halted_at or m.here()
        raise
    finally:
        m.scope, m.node = outer


def module_key(stem: str) -> tuple[str, str]:
    return "module", os.path.abspath(stem)


def _load(m: Machine, stem: str, may_be_folder: bool = True) -> Scope | None:
    """The module at `stem`.py, or the package in that folder."""
    key = module_key(stem)
    if isinstance(known := m.world.slots.get(key), Scope):
        return known
    file = modules.module_file(stem)
    code = m.request.source.written.get(os.path.basename(stem) + ".py") or (file and _read(m, file))
    if not code and (file or not (may_be_folder and os.path.isdir(stem))):
        return None
    scope = Scope(code or source.Source(stem, ""), None)
    scope.folder = stem if not code or code.path.endswith("__init__.py") else None
    m.write(m.world, key, scope)
    run_module(m, scope, os.path.basename(stem))
    return scope


def _roots(m: Machine, package: str) -> list[str]:
    is_own = m.request.has_siblings and not packages.is_modelled(package)
    return modules.roots(m.request.source.path, package, m.search_path) if is_own else []


def _perhaps_deferred(m: Machine, names: list[str], is_far: bool, load: Callable[[], Value]) -> Value:
    """In a large project, most of what is imported has no bearing on the profiler."""
    if is_far and m.request.step_budget < limits.STEPS:
        raise limits.OutOfSteps(limits.LEFT_TO_CHECK)
    if not is_far or not m.leading_names().isdisjoint(names):
        return load()
    m.note("imports", "assumes that importing a module whose names are never used changes nothing")
    place, scope = m.here(), m.scope

    result: list[Value] = []

    def load_once() -> Value:
        if result:
            return result[0]
        # `from . import x` in a package's __init__ looks itself up on the way to x.py.
        result.append(MISSING)
        first = len(m.modules)
        with m.set_apart(scope, place.node):
            signal, value = outcome(load)
        for module in m.modules[first:]:
            for one in (module, *module.slots.values()):
                if isinstance(one, Mutable):
                    one.born = 0
        result[0] = m.unknown(library="") if signal else value
        return result[0]

    return Deferred(Place(place.source, ast.copy_location(ast.Name(names[-1]), place.node)), load_once)


def _is_own(m: Machine, package: str) -> bool:
    return any(
        modules.module_file(os.path.join(root, package)) or os.path.isdir(os.path.join(root, package))
        for root in _roots(m, package)
    )


def _top_level(m: Machine, name: str) -> Value:
    is_known = packages.is_trusted(name)
    for root in _roots(m, name):
        stem = os.path.join(root, name)
        # A bare folder is a package only if it holds code, and no installed package has its name.
        has_code = not is_known and os.path.isdir(stem) and any(
            entry.endswith(".py") or os.path.isfile(os.path.join(stem, entry, "__init__.py"))
            for entry in os.listdir(stem)
        )  # fmt: skip
        if module := _load(m, stem, may_be_folder=has_code):
            return module
    if not packages.is_standard(name) and name != "torch":
        _perhaps_missing(m, name)
    if not packages.is_trusted(name):
        m.outside.imports[name] = None
    module = m.external(name)
    module.present = module.truth = True
    return module


def _perhaps_missing(m: Machine, name: str) -> None:
    """An import that the program is ready to see fail may go either way."""
    error = errors.new_exception(m, "ModuleNotFoundError", f"No module named '{name}'")
    if not errors.is_handled(m, error) and not (m.handlers and errors.catches(m.handlers[-1][0], error)):
        return
    fact = m.facts.get(key := f"values.import_{name}")
    if fact is False:
        errors.throw(m, error)
    if fact is not True and packages.is_modelled(name):
        m.note("import " + name, f"assumes that {name} can be imported ({{here}})")
    elif fact is not True:
        cause = Cause(m.here(), f"whether {name} can be imported at {{here}} (true or false)", key)
        m.handlers.append((error.cls, True))
        try:
            m.fork([lambda: errors.throw(m, error), lambda: None], cause)
        finally:
            m.handlers.pop()


def _descend(m: Machine, module: Value, parts: list[str]) -> Value:
    for part in parts:
        if isinstance(module, Scope):
            inner = _load(m, os.path.join(module.folder, part)) if module.folder is not None else None
            if inner and part not in module.slots:
                m.write(module, part, inner)
            if not inner:
                m.outside.imports[f"{module.slots['__name__']}.{part}"] = None
            module = inner or External(m.here(), f"{module.slots['__name__']}.{part}")
        else:
            module = attributes.get(m, module, part)
    return module


def import_module(m: Machine, path: str) -> Value:
    first, *rest = path.split(".")
    return _descend(m, _top_level(m, first), rest)


def run_import(m: Machine, node: ast.Import) -> None:
    def load(alias: ast.alias) -> Value:
        first, *rest = alias.name.split(".")
        top = _top_level(m, first)
        module = _descend(m, top, rest)
        return module if alias.asname else top

    for alias in node.names:
        parts = alias.name.split(".")
        is_far = _defers(m) and _is_own(m, parts[0])
        names.store(m, alias.asname or parts[0], _perhaps_deferred(m, parts, is_far, partial(load, alias)))


def _relative(m: Machine, node: ast.ImportFrom) -> Value:
    folder = os.path.dirname(m.scope.source.path)
    for _ in range(node.level - 1):
        folder = os.path.join(folder, os.pardir)
    package = m.world.slots.get(module_key(folder))
    if not isinstance(package, Scope):
        package = Scope(m.scope.source, None)
        package.folder = folder if m.request.has_siblings else None
        start_module(package, "package")
    return _descend(m, package, node.module.split(".") if node.module else [])


def run_import_from(m: Machine, node: ast.ImportFrom) -> None:
    parts = (node.module or "").split(".")

    @cache
    def origin() -> Value:
        return _relative(m, node) if node.level else import_module(m, node.module or "")

    def load(name: str) -> Value:
        module, m.node = origin(), node
        value = attributes.find(m, module, name)
        return External(m.here(), f"{node.module}.{name}") if value is MISSING else value

    is_far = _defers(m) and (node.level > 0 or _is_own(m, parts[0]))
    for alias in node.names:
        m.node = node
        if alias.name != "*":
            value = _perhaps_deferred(m, [*parts[-1:], alias.name], is_far, partial(load, alias.name))
            names.store(m, alias.asname or alias.name, value)
        elif isinstance(module := origin(), Scope):
            _import_all(m, module)
        else:
            m.write(m.scope, _STARS, (*m.scope.slots.get(_STARS, ()), module))
            if not packages.is_trusted(getattr(module, "library", "")):
                _forget_defaults(m)
            for name in libraries.exported_names(module):
                names.store(m, name, attributes.get(m, module, name))


def _forget_defaults(m: Machine) -> None:
    """A `*` from a module that is not read may replace the settings made before it."""
    for name, old in list(m.scope.slots.items()):
        if isinstance(name, str) and not name.startswith("_") and is_plain(old):
            names.store(m, name, m.facts.named(m.unknown("setting"), name, m.here()))


def _import_all(m: Machine, module: Scope) -> None:
    from .iteration import known_items

    listed = known_items(module.slots.get("__all__"))
    for name, value in list(module.slots.items()):
        if name is _STARS:
            m.write(m.scope, _STARS, (*m.scope.slots.get(_STARS, ()), *value))
        elif isinstance(name, str) and (name in listed if listed is not None else not name.startswith("_")):
            names.store(m, name, value)


def from_star_imports(m: Machine, module: Scope, name: str) -> Value:
    """A name that nothing defines comes from a `*` import, and most likely from one that is not known."""
    stars = module.slots.get(_STARS)
    if not isinstance(stars, tuple):
        return MISSING
    unknown = [star for star in stars if not packages.is_trusted(getattr(star, "library", ""))]
    return attributes.get(m, (unknown or stars)[-1], name)


def module_attribute(m: Machine, module: Scope, name: str) -> Value:
    if name in module.slots and (value := loaded(module.slots[name])) is not MISSING:
        return value
    if name == "__dict__":
        return attributes.attribute_dict(module)
    inner = _load(m, os.path.join(module.folder, name)) if module.folder is not None else None
    found = inner or from_star_imports(m, module, name)
    if found is MISSING and ("__getattr__" in module.slots or module.folder is not None):
        return External(m.here(), f"{module.slots['__name__']}.{name}")
    return found
