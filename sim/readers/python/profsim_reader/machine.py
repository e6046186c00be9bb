"""The state of one reading of a program."""

from __future__ import annotations

import ast
from collections.abc import Hashable
from typing import Callable

from . import limits
from .flow.batches import Pass, Survey
from .flow.events import Doubt
from .flow.paths import Arm, Path, Paths
from .outside.facts import Facts, Hints
from .source import Place, Source
from .values.objects import Class, Function, Instance, Mutable, Scope
from .values.unknown import Cause, Unknown, Value


class Request:
    """What the core asked for, and what all readings of it share."""

    def __init__(
        self, source: Source, flags: list[str], facts: dict[str, str], ask: Callable[[Value], Value]
    ) -> None:
        self.source = source
        self.flags = flags
        self.facts = facts
        self.ask = ask
        self.has_siblings = True
        self.steps_spent = 0
        self.raises_own_errors = False
        self.sources: dict[str, Source] = {}


class Machine(Paths):
    def __init__(self, request: Request, hints: Hints) -> None:
        super().__init__()
        self.request = request
        self.hints = hints
        self.facts = Facts(request.facts, hints, request.source)
        self.scope = Scope(request.source, None)
        self.main = self.scope
        self.node: ast.AST = request.source.tree
        # The calls that led here, as nested pairs.
        self.context: Hashable = None
        # Each running function, with how many forks were open as it began.
        self.stack: list[tuple[Function, int]] = []
        # Each enclosing `except`: what it catches, and whether it stands inside a loop.
        self.handlers: list[tuple[Value, bool]] = []
        self.handling: list[Value] = []
        # The `yield` that a generator is finding its way back to, and what to raise there.
        self.resuming: ast.AST | None = None
        self.thrown: Value = None
        # The state of the process: imported modules, grad mode, patched names.
        self.world = Mutable()
        self.world.slots["grad"] = True
        self.builtin_classes: dict[str, Class] = {}
        self.passes = [Pass(None)]
        self.survey = Survey()
        self.inside_model = 0
        self.trainer_phase = ""
        self.cleaning_up = 0
        self.skipping = 0
        self.ignores_remainders = False
        self.outside_calls = 0
        self.entered: set[ast.AST] = set()
        # The statements, calls, tests and arms that ran on any path, and the calls of code that is not read.
        self.reached: set[ast.AST] = set()
        self.unread_calls: dict[ast.AST, Source] = {}
        self.notes: dict[str, str] = {}
        self.generators: list[Value] = []
        self.profilers: list[Value] = []
        # What outside code has been handed and may have kept: the value, where, and whether it is a library.
        self.exposed: dict[int, tuple[Value, Place, bool]] = {}
        self.found_harmless: dict[tuple[int, ...], Value] = {}
        self.exposure_checks = 0
        self.model_effects: dict[Hashable, list[tuple[Instance, str]] | None] = {}
        self.costly_models: set[Instance] = set()
        self.idle_loops: dict[Hashable, Cause] = {}
        self.skipped_loops: set[ast.AST] = set()
        # A costly loop was left uncounted, since every schedule had run out.
        self.has_uncounted_passes = False
        self.has_read_flags = False
        # Guards whose both arms were run in the present attempt to skip passes.
        self.idle_guards: list[ast.AST] = []
        self.modules = [self.scope]
        # Functions inside unknown decorators, which may also run them unasked.
        self.decorated: list[tuple[Value, Cause]] = []
        # A call of unseen code whose name speaks of profiling.
        self.unseen_profiling: Place | None = None
        self.other_profiler: Place | None = None
        self.asked_for_cuda: Place | None = None
        self.singletons: dict[str, Value] = {}
        self.unread_imports: dict[str, None] = {}
        self.search_path: list[str] = []
        self.halted_at: Place | None = None

    def here(self, node: ast.AST | None = None) -> Place:
        return Place(self.scope.source, node or self.node)

    def unknown(self, kind: str = "", library: str = "builtins", holds: tuple[Value, ...] = ()) -> Unknown:
        value = Unknown(Cause(self.here()), kind, holds)
        value.site = (self.node, self.context)
        value.library = library
        value.present = kind != ""
        return value

    def too_large(self, what: str) -> Unknown:
        return Unknown(Cause(self.here(), f"the value at {{here}} is over the limit of {what}"))

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps + self.request.steps_spent > limits.STEPS:
            raise limits.Halt(f"reading up to {{here}} took the limit of {limits.STEPS:,} steps")

    def doubt(self, subject: str, key: str | None = None) -> None:
        """From here on, anything may happen to any profiler."""
        self.events.append(Doubt(Cause(self.here(), subject, key), [], escapes=True))

    def note(self, topic: str, text: str) -> None:
        if topic not in self.notes:
            self.notes[topic] = text.replace("{here}", str(self.here()))

    def try_out(self, arm: Arm) -> Path:
        """What would happen if `arm` ran now. Nothing is left of it."""
        pending, guards, node = len(self.pending), dict(self.assumed_guards), self.node
        path = self.explore(arm, Cause(self.here()))
        del self.pending[pending:]
        self.assumed_guards, self.node = guards, node
        return path

    def assume_rank_zero(self) -> int:
        self.note("rank", "assumes rank 0 ({here})")
        return 0
