"""Where a value is written, if nothing but the profiler can read it there."""

from __future__ import annotations

import ast
import os
import re
from itertools import islice
from pathlib import Path

from .effects import called_name
from .module import Module

_SEES_EVERY_NAME = ("globals", "locals", "eval", "exec")
_MOST_NEIGHBOURS = 2000


class OwnValues:
    def __init__(self, module: Module, flags: list[str], is_script: bool) -> None:
        """`flags` are those that the program is run with."""
        self.module, self.flags, self.is_script = module, flags, is_script
        self.nodes = list(ast.walk(module.tree))
        self.calls = [one for one in self.nodes if isinstance(one, ast.Call)]

    def definition(self, node: ast.AST) -> ast.expr | None:
        """What a variable holds, if it is assigned once and read only here."""
        value = self.module.sole_value(node)
        if value is None or not isinstance(node, ast.Name) or self._is_reachable_by_name(value):
            return None
        return value

    def is_own(self, node: ast.expr) -> bool:
        """Whether this expression is one argument of a call, at once or through a variable of its own."""
        parent = self.module.parents[node]
        if isinstance(parent, ast.IfExp):
            return self.is_own(parent)
        if isinstance(parent, ast.keyword):
            return parent.arg != "default"
        return any(self.definition(one) is node for one in self.nodes if self._is_argument(one))

    def default_of(self, node: ast.AST) -> ast.expr | None:
        """For `args.wait`, the default of `--wait`, if nothing else can read it and the run leaves it out."""
        if not isinstance(node, ast.Attribute):
            return None
        if sum(isinstance(one, ast.Attribute) and one.attr == node.attr for one in self.nodes) > 1:
            return None
        parses = [one for one in self.calls if called_name(one) in ("parse_args", "parse_known_args")]
        if len(parses) != 1 or self._escapes(parses[0], set()):
            return None
        for call in self.calls:
            names = [str(one.value) for one in call.args if isinstance(one, ast.Constant)]
            is_its_flag = "--" + node.attr.replace("_", "-") in [name.replace("_", "-") for name in names]
            is_passed = any(flag.partition("=")[0] in names for flag in self.flags)
            if called_name(call) == "add_argument" and is_its_flag and not is_passed:
                return next((one.value for one in call.keywords if one.arg == "default"), None)
        return None

    def _is_argument(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and isinstance(self.module.parents[node], ast.keyword)

    def _escapes(self, node: ast.AST, followed: set[str]) -> bool:
        """Whether the namespace that this expression gives is used whole, rather than a field at a time."""
        parent = self.module.parents[node]
        if isinstance(parent, ast.Attribute):
            return parent.attr.startswith("_")
        if isinstance(parent, ast.Assign) and len(parent.targets) == 1:
            target = parent.targets[0]
            first = target.elts[0] if isinstance(target, ast.Tuple) else target
            if not isinstance(first, ast.Name) or self._is_reachable_by_name(node):
                return True
            return self._variable_escapes(first.id, followed)
        if isinstance(parent, ast.Return):
            name = getattr(self.module.scope_of(parent), "name", "")
            calls = [one for one in self.calls if called_name(one) == name and name + "()" not in followed]
            followed.add(name + "()")
            return any(self._escapes(one, followed) for one in calls)
        if isinstance(parent, ast.Call) and isinstance(parent.func, ast.Name) and node in parent.args:
            for function in self.module.tree.body:
                if isinstance(function, ast.FunctionDef) and function.name == parent.func.id:
                    parameters = function.args.args[parent.args.index(node) :]
                    return not parameters or self._variable_escapes(parameters[0].arg, followed)
            return parent.func.id != "print"
        return True

    def _variable_escapes(self, name: str, followed: set[str]) -> bool:
        if name in followed:
            return False
        followed.add(name)
        return any(
            self._escapes(one, followed) for one in self.module.uses(name) if isinstance(one.ctx, ast.Load)
        )

    def _is_reachable_by_name(self, value: ast.AST) -> bool:
        """Whether code may read the variable that holds this value without naming it in this file."""
        if any(called_name(one) in _SEES_EVERY_NAME and isinstance(one.func, ast.Name) for one in self.calls):
            return True
        if any(called_name(one) == "vars" and not one.args for one in self.calls):
            return True
        if self.module.enclosing(value, (ast.ClassDef,)):
            return True
        if self.module.scope_of(value) is not self.module.tree:
            return False
        return (
            not self.is_script or "__main__]" in re.sub("[\"']", "", self.module.text) or self._is_imported()
        )

    def _is_imported(self) -> bool:
        path = Path(self.module.source.path)
        if path.suffix != ".py" or not path.is_file():
            return False
        imports = re.compile(
            rf"^\s*(from|import)\s.*\b({re.escape(path.stem)}|__main__)\b".encode(), re.MULTILINE
        )
        files = (Path(folder, name) for folder, _, names in os.walk(path.parent) for name in names)
        for other in islice((one for one in files if one.suffix == ".py"), _MOST_NEIGHBOURS):
            if (
                other.is_file()
                and os.access(other, os.R_OK)
                and not other.samefile(path)
                and imports.search(other.read_bytes())
            ):
                return True
        return False
