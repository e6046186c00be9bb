"""Setting and removing the keyword arguments of a call, or the items of a dict that stands for them."""

from __future__ import annotations

import ast
import re
from typing import NamedTuple, Union

from .effects import has_effects
from .module import CannotEditError, Module
from .names import spell, spell_all
from .values import OwnValues

Holder = Union[ast.Call, ast.Dict]
Changes = dict[str, "str | None"]
_SCHEDULE_NUMBERS = ("wait", "warmup", "active", "repeat", "skip_first", "skip_first_wait")


class _Item(NamedTuple):
    name: str | None  # none for a positional argument, and "**" for a spread
    first: ast.AST
    value: ast.expr


def _items(holder: Holder) -> list[_Item]:
    if isinstance(holder, ast.Dict):
        return [
            _Item(str(getattr(key, "value", "")) if key else "**", key or value, value)
            for key, value in zip(holder.keys, holder.values)
        ]
    items = [_Item(None, one, one) for one in holder.args]
    items += [_Item(one.arg or "**", one, one.value) for one in holder.keywords]
    return sorted(items, key=lambda item: (item.value.lineno, item.value.col_offset))


def _is_dict(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Dict) or (isinstance(node, ast.Call) and ast.unparse(node.func) == "dict")


def _is_literal(node: ast.AST) -> bool:
    return all(
        isinstance(one, (ast.Constant, ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator))
        for one in ast.walk(node)
    )


class ArgumentEditor:
    def __init__(self, module: Module, given_up: list[str], values: OwnValues) -> None:
        self.module, self.given_up, self.values = module, given_up, values

    def change(
        self, nodes: list[ast.AST], changes: Changes, new_class: str | None, changes_class: bool
    ) -> None:
        """`nodes` begin at the place that the arguments were read from."""
        holders = [node for node in nodes if isinstance(node, (ast.Call, ast.Dict))]
        value = self.values.definition(nodes[-1]) if nodes and not holders else None
        holder = holders[-1] if holders else value
        is_trainer = isinstance(holder, ast.Call) and ast.unparse(holder.func).endswith("Trainer")
        if new_class and (is_trainer or not isinstance(holder, ast.Call)):
            return self._make_profiler(holder or nodes[-1], changes, new_class)
        if not isinstance(holder, (ast.Call, ast.Dict)):
            raise CannotEditError("the arguments are not written out where they are used")
        if _is_dict(holder) and not self.values.is_own(holder):
            raise CannotEditError(f"other code may read the values at {self.module.place(holder)}")
        if new_class and changes_class and isinstance(holder, ast.Call):
            if not ast.unparse(holder.func).endswith(
                ("PyTorchProfiler", "SimpleProfiler", "AdvancedProfiler")
            ):
                raise CannotEditError(
                    f"the profiler at {self.module.place(holder)} is of a class of your own"
                )
            self.module.replace(holder.func, spell(self.module, holder, new_class))
        return self._change_items(holder, changes)

    def _make_profiler(self, node: ast.AST, changes: Changes, new_class: str) -> None:
        """For a Trainer that names its profiler by a string, or has none."""
        arguments = ", ".join(f"{name}={text}" for name, text in changes.items() if text is not None)
        call = spell_all(self.module, node, f"{{{new_class}}}({arguments})")
        if isinstance(node, ast.Call):
            return self._change_items(node, {"profiler": call})
        names = [one for one in ast.walk(node) if isinstance(one, ast.Constant) and one.value == "pytorch"]
        is_choice = isinstance(node, ast.IfExp) and len(names) == 1 and names[0] in (node.body, node.orelse)
        if not is_choice and not isinstance(node, ast.Constant):
            raise CannotEditError(f"the profiler at {self.module.place(node)} is chosen as the program runs")
        if not isinstance(node, ast.expr) or not self.values.is_own(node):
            raise CannotEditError(f"other code may read the profiler's name at {self.module.place(node)}")
        return self.module.replace(names[0] if is_choice else node, call)

    def _change_items(self, holder: Holder, changes: Changes) -> None:
        items = _items(holder)
        written = {item.name: item for item in items}
        absent = {name: text for name, text in changes.items() if name not in written}
        if absent and "**" in written:
            spread = written["**"].value
            inner = spread if _is_dict(spread) else self.values.definition(spread)
            if isinstance(inner, (ast.Call, ast.Dict)) and _is_dict(inner):
                self._change_items(inner, absent)
                absent = {}
            elif (
                absent.keys() & {*_SCHEDULE_NUMBERS, "schedule", "on_trace_ready"} or None in absent.values()
            ):
                raise CannotEditError(f"the arguments at {self.module.place(spread)} come from elsewhere")
        removed = [item for item in items if item.name in changes and changes[item.name or ""] is None]
        for item in items:
            if text := changes.get(item.name or ""):
                self._replace(item, spell_all(self.module, holder, text))
        form = '"{}": {}' if isinstance(holder, ast.Dict) else "{}={}"
        added = [
            form.format(name, spell_all(self.module, holder, text)) for name, text in absent.items() if text
        ]
        for item in removed:
            if has_effects(item.value):
                raise CannotEditError(
                    f"the argument at {self.module.place(item.value)} runs code of your own"
                )
            if item.name not in absent and not (item.name == "schedule" and "active" in changes):
                self.given_up.append(f"{item.name}={ast.unparse(item.value)}")
        if removed and added:
            self._replace_item(removed.pop(), added)
        elif added:
            self._append(holder, items, added)
        for item in removed:
            self._remove(item, [other for other in items if other not in removed])

    def _replace(self, item: _Item, text: str) -> None:
        if ast.unparse(item.value) == text:
            return
        value = self.values.definition(item.value) or self.values.default_of(item.value)
        target = value if value is not None and _is_literal(value) else item.value
        is_uncalled = ast.unparse(target).endswith("tensorboard_trace_handler")
        # A schedule is replaced whole only where its numbers cannot say what is wanted.
        is_whole_schedule = item.name == "schedule" and not has_effects(target)
        if not _is_literal(target) and not is_uncalled and not is_whole_schedule:
            raise CannotEditError(
                f"{item.name} at {self.module.place(target)} comes from a value that other code may read"
            )
        if item.name not in _SCHEDULE_NUMBERS and ast.unparse(target) != "None":
            self.given_up.append(f"{item.name}={ast.unparse(target)}")
        self.module.replace(target, text)

    def _span(self, item: _Item) -> tuple[int, int]:
        first, end = self.module.span(item.first)[0], self.module.span(item.value)[1]
        # A keyword's span takes in any brackets around its value.
        return first, max(end, self.module.span(item.first)[1])

    def _separator(self, item: _Item) -> str:
        margin = self.module.old_margin(getattr(item.first, "lineno", 1))
        return f",\n{margin}" if self.module.begins_line(item.first) else ", "

    def _replace_item(self, item: _Item, texts: list[str]) -> None:
        self.module.splice(*self._span(item), self._separator(item).join(texts))

    def _append(self, holder: Holder, items: list[_Item], texts: list[str]) -> None:
        if not items:
            close = self.module.span(holder)[1] - 1
            return self.module.splice(close, close, ", ".join(texts))
        end, separator = self._span(items[-1])[1], self._separator(items[-1])
        # A comment stays with the argument that it follows.
        rest = re.compile(r"[ \t]*(,?)[ \t]*(#.*)?$", re.MULTILINE).match(self.module.text, end)
        if not rest or separator == ", ":
            return self.module.splice(end, end, separator + separator.join(texts))
        if not rest[1]:
            self.module.splice(end, end, ",")
        return self.module.splice(rest.end(), rest.end(), separator[1:] + separator.join(texts) + rest[1])

    def _remove(self, item: _Item, kept: list[_Item]) -> None:
        text, (first, end) = self.module.text, self._span(item)
        rest = re.compile(r"[ \t]*(,?)[ \t]*(\n?)").match(text, end)
        assert rest is not None
        if self.module.begins_line(item.first) and rest[2]:
            first = text.rfind("\n", 0, first) + 1
        elif rest[2] or not rest[1]:
            is_last = not any(self._span(other)[0] > first for other in kept)
            if is_last and not text[:first].rstrip(" \t").endswith("\n") and kept:
                comma = len(text[:first].rstrip(" \t")) - 1
                if not any(low <= comma < high for low, high, _ in self.module.splices):
                    return self.module.splice(comma, end, "")
            return self.module.splice(first, rest.end(1), "")
        return self.module.splice(first, rest.end(), "")
