"""Adding, moving and removing the statements that drive a profiler."""

from __future__ import annotations

import ast
import re
import textwrap

from .effects import called_name, exports_in, has_effects, only_profiles
from .handlers import require_unread_file
from .module import LOOPS, CannotEditError, Module, contains
from .names import spell


def _names(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {one.id for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, context)}


class CallEditor:
    """`calls` lists the nodes that run a batch, and those that make each kind of call on the profiler."""

    def __init__(
        self, module: Module, made: ast.AST, calls: dict[str, list[ast.AST]], given_up: list[str]
    ) -> None:
        self.module, self.made, self.calls, self.given_up = module, made, calls, given_up
        self.removed: list[ast.stmt] = []
        starts = calls.get("start", [])
        if not starts:
            raise CannotEditError("the profiler is started in another file than the one that makes it")
        self.start = module.statement_of(starts[0])
        self.block = self.start if isinstance(self.start, ast.With) else None
        self.item = self._item_of(self.block, starts[0]) if self.block else None
        self.receiver = self._receiver(starts[0])

    def _item_of(self, block: ast.With, node: ast.AST) -> ast.withitem:
        own = (item for item in block.items if contains(item, node) or contains(item, self.made))
        return next(own, block.items[0])

    def _receiver(self, start: ast.AST) -> str | None:
        if self.item:
            named = self.item.optional_vars or self.item.context_expr
            return ast.unparse(named) if isinstance(named, (ast.Name, ast.Attribute)) else None
        callee = getattr(start, "func", None)
        if not isinstance(callee, ast.Attribute) or callee.attr not in ("start", "__enter__"):
            raise CannotEditError(f"the profiler is started by other code, at {self.module.place(start)}")
        return ast.unparse(callee.value)

    def _unused_name(self) -> str:
        return next(name for name in ("prof", "profiler", "torch_profiler") if not self.module.uses(name))

    def _variable(self) -> str:
        if self.receiver is None:
            assert self.item is not None
            self.receiver = self._unused_name()
            end = self.module.span(self.item.context_expr)[1]
            self.module.splice(end, end, f" as {self.receiver}")
        return self.receiver

    def _guarded(self, method: str, site: ast.AST) -> list[str]:
        """The call, under whatever condition keeps it out of a run that does not profile."""
        call = f"{self._variable()}.{method}()"
        conditions = [one for one in self.module.enclosing(self.start, (ast.If,)) if not contains(one, site)]
        if self.item and self.item.context_expr is not self.made:
            made_always = isinstance(self.module.parents[self.made], ast.Assign) and all(
                contains(one, site) for one in self.module.enclosing(self.made, (ast.If,))
            )
            if not made_always and not self.item.optional_vars:
                raise CannotEditError(f"the block at {self.module.place(self.start)} may have no profiler")
            tests = [] if made_always else [f"{self.receiver} is not None"]
        else:
            tests = []
        for condition in conditions:
            is_steady = not _names(condition.test, ast.Load) & self._assigned_in_loops()
            if not is_steady or not any(contains(one, self.start) for one in condition.body):
                raise CannotEditError(
                    f"the profiler is started only on some paths, at {self.module.place(condition)}"
                )
            test = self.module.code(condition.test)
            tests.insert(0, f"({test})" if isinstance(condition.test, ast.BoolOp) or "\n" in test else test)
        return [f"if {' and '.join(tests)}:", self.module.indent_step() + call] if tests else [call]

    def _assigned_in_loops(self) -> set[str]:
        loops = (one for one in ast.walk(self.module.scope_of(self.start)) if isinstance(one, LOOPS))
        return {name for loop in loops for name in _names(loop, ast.Store)}

    def _is_in_reach(self, site: ast.AST) -> bool:
        root = self._variable().partition(".")[0]
        scope, home = self.module.scope_of(site), self.module.scope_of(self.start)
        parameters = [
            one.arg for one in ast.walk(getattr(scope, "args", ast.Pass())) if isinstance(one, ast.arg)
        ]
        return contains(home, site) or root in parameters

    def _remove(self, node: ast.AST, profiler: str | None = None) -> ast.stmt:
        statement = self.module.statement_of(node)
        if not only_profiles(statement, profiler or self.receiver or ""):
            raise CannotEditError(f"the statement at {self.module.place(node)} does more than profile")
        self.module.require_own_lines(statement)
        if statement not in self.removed:
            self.removed.append(statement)
        return statement

    def finish(self) -> None:
        """Takes out the statements, with any `if` that then has nothing to do. Their comments stay."""
        for statement in self.removed:
            parent, block = self.module.parents[statement], self.module.block_of(statement)
            first, last = statement.lineno, statement.end_lineno or 0
            margin, filler = self.module.margin(first), []
            if statement is block[0] and all(one in self.removed for one in block):
                is_idle = isinstance(parent, ast.If) and not parent.orelse and block is parent.body
                if (
                    isinstance(parent, ast.If)
                    and is_idle
                    and self.module.code(parent).startswith("if")
                    and len(self.module.block_of(parent)) > 1
                    and not any(isinstance(one, (ast.Call, ast.NamedExpr)) for one in ast.walk(parent.test))
                ):
                    first, margin = parent.lineno, self.module.margin(parent.lineno)
                else:
                    filler = ["pass"]
            lines = [*self.module.comments_in(first, last), *filler]
            self.module.remove_lines(first, last, "".join(f"{margin}{line}\n" for line in lines))

    def drop_exports(self) -> None:
        for node in self.calls.get("export", []):
            require_unread_file(self.module, node)
            self.given_up.append(ast.unparse(self._remove(node)))

    def step_each_batch(self, hook: str = "") -> None:
        steps = self.calls.get("step", [])
        if hook:
            return self._step_in_hook(hook, steps)
        if steps and all(map(self._follows_optimizer, steps)):
            return None
        batches = self.calls.get("batch", [])
        loops = list(dict.fromkeys(loop for batch in batches for loop in self.module.loops_around(batch)))
        if not loops:
            raise CannotEditError(
                "the loop over the batches was not found in the file that makes the profiler"
            )
        ends = [self.block.body[-1] if loop.body[-1] is self.block else loop.body[-1] for loop in loops]
        for loop, end in zip(loops, ends):
            if isinstance(end, ast.Expr) and any(contains(end, step) for step in steps):
                continue
            if not self._is_in_reach(loop):
                raise CannotEditError(f"the profiler is not passed to the loop at {self.module.place(loop)}")
            self.module.add_after(loop.body[-1], self._guarded("step", loop))
        for step in steps:
            if self.module.statement_of(step) not in ends:
                self._remove(step)
        return None

    def _follows_optimizer(self, step: ast.AST) -> bool:
        """Then a step holds the batches of one accumulation, as it was meant to."""
        block = self.module.block_of(self.module.statement_of(step))
        calls = [one.value for one in block if isinstance(one, ast.Expr) and isinstance(one.value, ast.Call)]
        return any(
            called_name(one) == "step" and re.search("opt|scaler", ast.unparse(one.func)) for one in calls
        )

    def _step_in_hook(self, hook: str, steps: list[ast.AST]) -> None:
        if steps and all(getattr(self.module.scope_of(step), "name", "") == hook for step in steps):
            return None
        owner = next(
            (one for one in self.module.ancestors(self.start) if isinstance(one, ast.ClassDef)), None
        )
        if owner is None or not self._variable().startswith("self."):
            raise CannotEditError(f"no callback holds the profiler, whose {hook} could call step()")
        for step in steps:
            self._remove(step)
        methods = [one for one in owner.body if isinstance(one, ast.FunctionDef) and one.name == hook]
        lines = self._guarded("step", ast.Pass())
        if methods:
            last = methods[0].body[-1]
            if isinstance(last, ast.Return):
                margin = self.module.margin(last.lineno)
                return self.module.add_before(last.lineno, [margin + line for line in lines])
            return self.module.add_after(last, lines)
        body = [self.module.indent_step() + line for line in lines]
        return self.module.add_after(owner.body[-1], ["", f"def {hook}(self, *args, **kwargs):", *body])

    def _end_of_work(self) -> ast.stmt:
        """The last statement, in the block that starts the profiler or one around it, that runs a batch."""
        work = [
            site
            for kind in ("batch", "step")
            for node in self.calls.get(kind, [])
            for site in self.module.sites(node)
        ]
        for statement in (self.start, *self.module.enclosing(self.start, (ast.stmt,))):
            if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
                break
            block = self.module.block_of(statement)
            later = [one for one in block[block.index(statement) :] if not isinstance(one, ast.FunctionDef)]
            busy = [one for one in later if any(contains(one, site) for site in work)]
            if busy and not isinstance(busy[-1], ast.Return):
                return busy[-1]
        raise CannotEditError("the batches do not run in the function that starts the profiler")

    def stop_at_the_end(self) -> None:
        last = self._end_of_work()
        self.module.add_after(last, self._guarded("stop", last))

    def _header_end(self, block: ast.With) -> int:
        """The last line before the block's body, but for comments."""
        lines = self.module.source.lines
        line = block.body[0].lineno - 1
        while line > block.lineno and lines[line - 1].strip()[:1] in ("", "#"):
            line -= 1
        return line

    def _hoist(self, block: ast.With, loop: ast.stmt) -> None:
        """Turns `for ...: with profile(...):` inside out."""
        module, step = self.module, self.module.indent_step()
        conditions = [one for one in module.enclosing(block, (ast.If, ast.Try)) if contains(loop, one)]
        if (
            len(block.items) > 1
            or conditions
            or has_effects(block.items[0].context_expr)
            or _names(block.items[0].context_expr, ast.Load) & _names(loop, ast.Store)
        ):
            raise CannotEditError(f"the block at {module.place(block)} depends on the loop around it")
        module.require_own_lines(block.body[0])
        outer, inner = module.old_margin(loop.lineno), module.old_margin(block.lineno)
        header_end = self._header_end(block)
        header = [
            outer + line.removeprefix(inner) for line in module.source.lines[block.lineno - 1 : header_end]
        ]
        if self.receiver is None:
            self.receiver = self._unused_name()
            colon = header[-1].rindex(":", 0, len(header[-1].partition("#")[0]))
            header[-1] = f"{header[-1][:colon]} as {self.receiver}{header[-1][colon:]}"
        module.shift(header_end + 1, block.end_lineno or 0, module.old_margin(block.body[0].lineno), inner)
        module.shift(loop.lineno, loop.end_lineno or 0, outer, outer + step)
        module.remove_lines(block.lineno, header_end)
        module.add_before(loop.lineno, header)

    def _start_before(self, loop: ast.stmt) -> None:
        tests = [one.test for one in self.module.enclosing(self.start, (ast.If,)) if contains(loop, one)]
        counters = _names(loop, ast.Store)
        # Any other condition may be what turns profiling on.
        only_delays = all(
            isinstance(test, ast.Compare) and _names(test, ast.Load) & counters for test in tests
        )
        if (
            contains(loop, self.made)
            or not only_delays
            or not all(contains(one, loop) for one in self.module.enclosing(self.made, (ast.If,)))
        ):
            raise CannotEditError(
                f"the start at {self.module.place(self.start)} depends on the loop around it"
            )
        self.given_up += [f"starting only when {ast.unparse(test)}" for test in tests]
        self.module.add_before(
            loop.lineno, [self.module.margin(loop.lineno) + self.module.code(self._remove(self.start))]
        )
        self.start = loop

    def order_calls(self) -> None:
        """One profiler around all the batches, a step after each, and results read once it has stopped."""
        loops = self.module.enclosing(self.start, LOOPS)
        stops = self.calls.get("stop", [])
        if self.block is None and len(self.calls["start"]) > 1:
            raise CannotEditError("the profiler is started in several places")
        if self.block is None and loops:
            self._start_before(loops[-1])
        last = loops[-1] if loops else self.block or self._end_of_work()
        margin = self.module.old_margin(last.lineno)
        if self.block and loops:
            self._hoist(self.block, loops[-1])
            self.given_up.append("a profile of its own for each pass of the loop")
        self.step_each_batch()
        closing = [] if self.block else self._guarded("stop", last)
        if (
            len(stops) == 1
            and self.module.statement_of(stops[0]).lineno > (last.end_lineno or 0)
            and self.module.scope_of(stops[0]) is self.module.scope_of(last)
        ):
            last, closing, stops = self.module.statement_of(stops[0]), [], []
            margin = self.module.old_margin(last.lineno)
        for stop in stops:
            self._remove(stop)
        reads = sorted((*self.calls.get("read", []), *self.calls.get("export", [])), key=self.module.span)
        for read in dict.fromkeys(map(self.module.statement_of, reads)):
            if read.lineno <= (last.end_lineno or 0):
                if self.module.scope_of(read) is not self.module.scope_of(last):
                    raise CannotEditError(
                        f"the results are read in another function, at {self.module.place(read)}"
                    )
                text = self.module.old_margin(read.lineno) + self.module.code(self._remove(read))
                closing += textwrap.dedent(text).split("\n")
        if closing:
            self.module.add_after(last, closing, margin)

    def mark_inner_parts(self) -> None:
        for node in self.calls.get("other", []):
            block = self.module.statement_of(node)
            item = self._item_of(block, node) if isinstance(block, ast.With) else None
            if item is None or item.context_expr is not node:
                raise CannotEditError(
                    f"the profiler at {self.module.place(node)} is not a with block of its own"
                )
            name = ast.unparse(item.optional_vars) if item.optional_vars else "detail"
            if item.optional_vars and name == self.receiver:
                raise CannotEditError(f"both profilers are called {name}")
            uses = [use for use in self.module.uses(name) if item.optional_vars not in (None, use)]
            saves = any(exports_in(self.module.statement_of(use)) for use in uses)
            if saves or has_effects(node) or "on_trace_ready" in self.module.code(node):
                raise CannotEditError(f"the profiler at {self.module.place(node)} writes output of its own")
            self.given_up += [ast.unparse(self._remove(use, name)) for use in uses]
            first, end = self.module.span(node)[0], self.module.span(item.optional_vars or node)[1]
            self.module.splice(
                first, end, f'{spell(self.module, node, "torch.profiler.record_function")}("{name}")'
            )
            self.given_up.append(f"the profiler at {self.module.place(node)}")
