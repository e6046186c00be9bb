"""The passes of loops that are running, and where a reading saw work in them."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from ..values.objects import Mutable
from ..values.unknown import Value

# How likely a call is to be the work.
PREPARATION = 1
COMPUTATION = 2
TRAINING = 3


class Pass(Mutable):
    """One pass of a loop. Its slot `batch` holds the batch that further work belongs to."""

    def __init__(self, loop: ast.AST | None, is_trainers: bool = False) -> None:
        super().__init__()
        self.is_trainers = is_trainers
        self.loop = loop
        self.phase = ""
        # It counts up to something unknown, as a loop over a sequence's tokens does.
        self.is_open_ended = False
        # The iterables of unknown length that it drew from, and whether each looks like a loader.
        self.drawn: dict[Hashable, bool] = {}


class Survey:
    """Where one reading saw work, steps and loaders. A profiler's session counts as a region, like a loop."""

    def __init__(self) -> None:
        # The attributes that each model's call may change, and the models that proved slow to read.
        self.model_effects: dict[Hashable, list[tuple[Value, str]] | None] = {}
        self.costly_models: set[Value] = set()
        self.model_call_count = 0
        self.with_model: set[Value] = set()
        self.calling_model: set[Value] = set()
        self.stepping: set[Value] = set()
        self.over_loader: set[Value] = set()
        self.sessions: set[Value] = set()
        self.candidates: dict[Value, tuple[int, dict[ast.AST, tuple[Value, ...]]]] = {}

    def likely_work(self) -> set[tuple[ast.AST, ast.AST | None]]:
        """The calls to take for work, each with every loop whose pass it belongs to."""
        work: set[tuple[ast.AST, ast.AST | None]] = set()
        covered = set(self.with_model)
        loaders = [loop for loop in self.over_loader if self.candidates.get(loop, (0,))[0] == TRAINING]
        for regions in (loaders, self.stepping, self.sessions):
            for region in [region for region in regions if region not in covered]:
                for call, around in self.candidates.get(region, (0, {}))[1].items():
                    loops = [loop for loop in around if loop not in self.sessions]
                    # A loop over hooks, inside a pass that calls a model, does no work of its own.
                    if self.calling_model.intersection(loops) and self.candidates[region][0] < TRAINING:
                        continue
                    inside = [loop for loop in loops if loop not in self.around_session(region)]
                    work.add((call, region if region in loops else next(iter(inside), None)))
                    covered.update(around)
        return work

    def around_session(self, session: Value) -> tuple[Value, ...]:
        return session[1] if isinstance(session, tuple) else ()
