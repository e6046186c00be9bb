"""Carries out the core's orders, and gives the new text of each file."""

from __future__ import annotations

import ast
import difflib
import io
import textwrap
import tokenize
from importlib.util import decode_source

from .. import source
from ..values.unknown import Value
from .arguments import ArgumentEditor
from .calls import CallEditor
from .cells import edited_notebook
from .module import CannotEditError, Module


class _Fix:
    def __init__(self, program: source.Source, is_piped: bool, flags: list[str]) -> None:
        self.flags = flags
        self.modules = {program.path: Module(program)}
        self.piped = program.path if is_piped else None
        self.given_up: list[str] = []

    def _module(self, path: str) -> Module:
        if path not in self.modules:
            self.modules[path] = Module(source.load(path))
        return self.modules[path]

    def _node(self, module: Module, line: int, column: int) -> ast.AST:
        nodes = module.nodes_at(line, column)
        if not nodes:
            raise CannotEditError(f"no code was found at {module.source.path}:{line}")
        return next((node for node in reversed(nodes) if isinstance(node, ast.Call)), nodes[0])

    def carry_out(self, order: dict[str, Value]) -> None:
        path, line, column = order["at"]
        module = self._module(path)
        if order["do"] == "set_arguments":
            ArgumentEditor(module, self.given_up, self.flags).change(
                module.nodes_at(line, column),
                order["arguments"],
                order.get("class"),
                order.get("changes_class", False),
            )
            return
        calls: dict[str, list[ast.AST]] = {}
        for kind, places in order["calls"].items():
            if any(place[0] != path for place in places) and not order["hook"]:
                raise CannotEditError("the calls that would change are spread over several files")
            here = dict.fromkeys((line, column) for file, line, column in places if file == path)
            calls[kind] = [self._node(module, *place) for place in here]
        editor = CallEditor(module, self._node(module, line, column), calls, self.given_up)
        if order["do"] == "step_each_batch":
            editor.step_each_batch(order["hook"])
        else:
            getattr(editor, order["do"])()
        editor.finish()

    def _encoded(self, module: Module, code: str) -> bytes:
        """With no byte-order mark, which the core keeps."""
        if module.source.path == self.piped:
            return code.encode()
        data = source.read_bytes(module.source.path)
        if module.source.is_notebook:
            return edited_notebook(module.source, decode_source(data), code).encode()
        return code.encode(tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig"))

    def answer(self) -> dict[str, Value]:
        files, stretches = {}, []
        for path, module in self.modules.items():
            code = module.edited_text()
            if code != module.text:
                files[path] = self._encoded(module, code).hex()
            lines = code.split("\n")
            for tag, _, _, first, end in difflib.SequenceMatcher(
                None, module.source.lines, lines
            ).get_opcodes():
                if tag in ("insert", "replace"):
                    stretches.append(textwrap.dedent("\n".join(lines[first:end])) + "\n")
        return {"files": files, "paste": "...\n".join(stretches), "given_up": self.given_up}


def edit(program: source.Source, request: dict[str, Value]) -> dict[str, Value]:
    fix = _Fix(program, "text" in request, request["arguments"])
    try:
        for order in request["edits"]:
            fix.carry_out(order)
        return fix.answer()
    except CannotEditError as error:
        return {"cannot_edit": str(error)}
