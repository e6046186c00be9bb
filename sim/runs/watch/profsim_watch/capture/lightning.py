"""The calls on one Lightning Trainer that has a profiler, as a `host: lightning` scenario."""

from __future__ import annotations

from typing import Any

from ..sites import Site
from .base import PHASES, Capture, Ending, Origins
from .fold import leaves
from .profilers import ProfilerSpec


class LightningCapture(Capture):
    """Token n stands for a batch of `PHASES[n - 1]` whose step function has been left."""

    def __init__(self, stack: dict[str, str], start_folder: str, profiler: ProfilerSpec) -> None:
        super().__init__(stack, start_folder)
        self.profiler = profiler
        self.keys: dict[str, Any] = {"trainer": {}, "data": {}, "calls": []}
        self.origins: Origins = {}
        self.unknown: list[str] = []
        self.is_running = False
        self.is_interrupted = False
        self.last_batch: tuple[str, int] | None = None
        """Set ahead of its token where the profiler's step() writes a trace, in case that never returns."""

    def take_tokens(self, tokens: bytes) -> None:
        if self.outcome.error is None:
            self.fold.extend(tokens)

    def give_up(self, reason: str, site: Site | None = None) -> None:
        if reason not in self.unknown:
            self.origins[f"unknown.{len(self.unknown)}"] = site or self.origins.get("trainer")
            self.unknown.append(reason)

    def job(self, ending: Ending | None) -> tuple[dict[str, Any], Origins]:
        job = {"host": "lightning", "profiler": self.profiler.section(), **self.keys}
        unknown, error = list(self.unknown), self.outcome.error
        if error is None and ending is not None and (self.is_running or self.is_interrupted):
            # However it was ended, the profiler did what it does when its last batch raises.
            if last := self._last_batch():
                job["faults"], error = {**job.get("faults", {}), "raise_at": last}, "injected-failure"
            else:
                unknown.append(f"the job ended in {self.keys['calls'][-1]}(), before its first batch")
        if unknown:
            job["unknown"] = [{"reason": reason} for reason in unknown]
        job["expect"] = self.outcome.expectation(error)
        return job, {**self.profiler.origins_under("profiler"), **self.origins}

    def _last_batch(self) -> str | None:
        batches = [(PHASES[token - 1], times) for token, times in leaves(self.fold.entries())]
        counts = {phase: sum(times for each, times in batches if each == phase) for phase in PHASES}
        if self.last_batch is not None and self.last_batch[1] >= counts[self.last_batch[0]]:
            return "{}:{}".format(*self.last_batch)
        return f"{batches[-1][0]}:{counts[batches[-1][0]] - 1}" if batches else None
