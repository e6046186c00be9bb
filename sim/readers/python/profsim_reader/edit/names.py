"""Spelling a library's name as the file imports it."""

from __future__ import annotations

import ast
import re

from .module import CannotEditError, Module


def _imports(module: Module, site: ast.AST) -> dict[str, str]:
    """What each dotted path is called at the site."""
    scopes = set(module.ancestors(site))
    names = {}
    for node in ast.walk(module.tree):
        if not isinstance(node, (ast.Import, ast.ImportFrom)) or module.parents[node] not in scopes:
            continue
        if node.lineno > getattr(site, "lineno", 0) and module.scope_of(node) is module.scope_of(site):
            continue
        for alias in node.names:
            if isinstance(node, ast.ImportFrom):
                names[f"{node.module}.{alias.name}"] = alias.asname or alias.name
            elif alias.asname:
                names[alias.name] = alias.asname
            elif alias.name.partition(".")[0] == "torch":
                names["torch"] = "torch"
    return {path: name for path, name in names.items() if not module.is_bound(name)}


def _add_import(module: Module, site: ast.AST, line: str) -> None:
    if line in module.new_imports:
        return
    module.new_imports.append(line)
    top = next(one for one in (site, *module.ancestors(site)) if one in module.tree.body)
    earlier = module.tree.body[: module.tree.body.index(module.statement_of(top))]
    imports = [one for one in earlier if isinstance(one, (ast.Import, ast.ImportFrom))]
    if not imports:
        raise CannotEditError(
            f"{module.source.path} has no imports at its top, to which `{line}` could be added"
        )
    module.add_after(imports[-1], [line])


def spell(module: Module, site: ast.AST, path: str) -> str:
    imported = _imports(module, site)
    if path.startswith("lightning.") and re.search(r"(import|from) pytorch_lightning\b", module.text):
        path = path.replace("lightning.pytorch", "pytorch_lightning")
    parts = path.split(".")
    # Only torch is sure to have imported its subpackages.
    for length in range(len(parts), 0 if parts[0] == "torch" else len(parts) - 2, -1):
        if name := imported.get(".".join(parts[:length])):
            return ".".join([name, *parts[length:]])
    package, _, name = path.rpartition(".")
    if f"{package}.*" in imported and not module.is_bound(name):
        return name
    if module.is_bound(name) or name in imported.values():
        _add_import(module, site, f"import {package}")
        return path
    _add_import(module, site, f"from {package} import {name}")
    return name


def spell_all(module: Module, site: ast.AST, expression: str) -> str:
    return re.sub(r"\{([\w.]+)\}", lambda match: spell(module, site, match[1]), expression)
