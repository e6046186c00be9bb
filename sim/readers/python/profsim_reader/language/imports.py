"""Imports. A module beside the file is read; any other is a name from outside."""

from __future__ import annotations

import ast
import os

from .. import libraries, limits, source
from ..machine import Machine
from ..values.objects import Scope, Slot, is_plain
from ..values.unknown import MISSING, Cause, External, Value
from . import attributes, errors, names, statements

_STARS = Slot()
_MOST_FOLDERS_UP = 3


def start_module(scope: Scope, name: str) -> None:
    scope.slots.update(__name__=name, __file__=os.path.abspath(scope.source.path), __doc__="", __package__="")


def _folders_up(folder: str) -> int:
    """To the root of its repository, if it is in one."""
    for count in range(os.path.abspath(folder).count(os.sep) + 1):
        if os.path.exists(os.path.join(folder, *[os.pardir] * count, ".git")):
            return count
    return _MOST_FOLDERS_UP


def _roots(m: Machine, package: str) -> list[str]:
    """Beside the file, and what the program put on sys.path. A repository's own package may lie above."""
    if not m.request.has_siblings:
        return []
    folder = os.path.dirname(m.request.source.path)
    # A package's own logging.py hides the standard one only from a file that is run by its path.
    is_hidden = libraries.is_standard(package) and os.path.isfile(os.path.join(folder, "__init__.py"))
    roots = [*([] if is_hidden else [folder]), *m.search_path]
    if os.path.basename(os.path.abspath(folder)) == package and not libraries.is_trusted(package):
        roots.append(os.path.normpath(os.path.join(folder, os.pardir)))
    for _ in range(0 if libraries.is_trusted(package) else _folders_up(folder)):
        folder = os.path.normpath(os.path.join(folder, os.pardir))
        candidates = (folder, os.path.join(folder, "src"))
        roots += [one for one in candidates if os.path.isfile(os.path.join(one, package, "__init__.py"))]
        # A folder with no __init__.py counts at the root of a repository, or if the file is in it.
        if os.path.exists(os.path.join(folder, ".git")):
            roots += [one for one in candidates if os.path.isdir(os.path.join(one, package))]
        if os.path.abspath(m.request.source.path).startswith(
            os.path.abspath(os.path.join(folder, package)) + os.sep
        ):
            roots.append(folder)
    return roots


def _read(m: Machine, path: str) -> source.Source:
    sources = m.request.sources
    if path not in sources:
        if sum(len(known.text) for known in sources.values()) > limits.SOURCE_BYTES:
            raise limits.Halt(
                f"the modules imported by {{here}} pass the limit of {limits.SOURCE_BYTES >> 20} MiB"
            )
        sources[path] = source.load(path)
    return sources[path]


def _load(m: Machine, stem: str, may_be_folder: bool = True) -> Scope | None:
    """The module at `stem`.py, or the package in that folder."""
    key = ("module", os.path.abspath(stem))
    loaded = m.world.slots.get(key)
    if isinstance(loaded, Scope):
        return loaded
    files = [path for path in (os.path.join(stem, "__init__.py"), stem + ".py") if os.path.isfile(path)]
    if not files and not (may_be_folder and os.path.isdir(stem)):
        return None
    scope = Scope(_read(m, os.path.normpath(files[0])) if files else m.scope.source, None)
    scope.folder = None if files == [stem + ".py"] else stem
    start_module(scope, os.path.basename(stem))
    m.write(m.world, key, scope)
    m.modules.append(scope)
    if files:
        outer = m.scope, m.node
        m.scope = scope
        try:
            statements.run_block(m, scope.source.tree.body)
        except limits.Halt:
            m.halted_at = m.halted_at or m.here()
            raise
        finally:
            m.scope, m.node = outer
    return scope


def _top_level(m: Machine, name: str) -> Value:
    is_known = libraries.is_trusted(name)
    if not libraries.is_modelled(name):
        for root in _roots(m, name):
            stem = os.path.join(root, name)
            # A bare folder is a package only if it holds code, and no installed package has its name.
            has_code = not is_known and os.path.isdir(stem) and any(
                entry.endswith(".py") or os.path.isfile(os.path.join(stem, entry, "__init__.py"))
                for entry in os.listdir(stem)
            )  # fmt: skip
            if module := _load(m, stem, may_be_folder=has_code):
                return module
    if not libraries.is_standard(name) and name != "torch":
        _perhaps_missing(m, name)
    if not libraries.is_trusted(name):
        m.unread_imports[name] = None
    module = libraries.external(m, name)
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
    if fact is not True and libraries.is_modelled(name):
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
                m.unread_imports[f"{module.slots['__name__']}.{part}"] = None
            module = inner or External(m.here(), f"{module.slots['__name__']}.{part}")
        else:
            module = attributes.get(m, module, part)
    return module


def import_module(m: Machine, path: str) -> Value:
    first, *rest = path.split(".")
    return _descend(m, _top_level(m, first), rest)


def run_import(m: Machine, node: ast.Import) -> None:
    for alias in node.names:
        first, *rest = alias.name.split(".")
        top = _top_level(m, first)
        module = _descend(m, top, rest)
        names.store(m, alias.asname or first, module if alias.asname else top)


def _relative(m: Machine, node: ast.ImportFrom) -> Value:
    folder = os.path.dirname(m.scope.source.path)
    for _ in range(node.level - 1):
        folder = os.path.join(folder, os.pardir)
    package = m.world.slots.get(("module", os.path.abspath(folder)))
    if not isinstance(package, Scope):
        package = Scope(m.scope.source, None)
        package.folder = folder if m.request.has_siblings else None
        start_module(package, "package")
    return _descend(m, package, node.module.split(".") if node.module else [])


def run_import_from(m: Machine, node: ast.ImportFrom) -> None:
    module = _relative(m, node) if node.level else import_module(m, node.module or "")
    for alias in node.names:
        m.node = node
        if alias.name != "*":
            value = attributes.find(m, module, alias.name)
            if value is MISSING:
                value = External(m.here(), f"{node.module}.{alias.name}")
            names.store(m, alias.asname or alias.name, value)
        elif isinstance(module, Scope):
            _import_all(m, module)
        else:
            m.write(m.scope, _STARS, (*m.scope.slots.get(_STARS, ()), module))
            if not libraries.is_trusted(getattr(module, "library", "")):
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
    unknown = [star for star in stars if not libraries.is_trusted(getattr(star, "library", ""))]
    return attributes.get(m, (unknown or stars)[-1], name)


def module_attribute(m: Machine, module: Scope, name: str) -> Value:
    if name in module.slots:
        return module.slots[name]
    if name == "__dict__":
        return attributes.attribute_dict(module)
    inner = _load(m, os.path.join(module.folder, name)) if module.folder is not None else None
    found = inner or from_star_imports(m, module, name)
    if found is MISSING and ("__getattr__" in module.slots or module.folder is not None):
        return External(m.here(), f"{module.slots['__name__']}.{name}")
    return found
