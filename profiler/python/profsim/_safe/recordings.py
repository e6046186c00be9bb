"""The recordings of a trainer's profiler, which has no profile of its own to take their settings from."""

from __future__ import annotations

from typing import Any

from profsim._safe.arguments import check_filters
from profsim._safe.recording import Recording


class Recordings:
    def __init__(
        self, options: dict[str, Any], has_schedule: bool, kind: type[Recording] = Recording, **metadata: str
    ) -> None:
        self._options = options
        self._has_schedule = has_schedule
        self._kind = kind
        self._metadata = metadata
        self._template: Recording | None = None

    def template(self) -> Recording:
        """Making it starts the CUDA driver, so it waits until the trainer has forked its workers."""
        if self._template is None:
            template = self._kind(**self._options)
            check_filters(template)
            template.record_steps = self._has_schedule
            template.preset_metadata = dict(self._metadata)
            self._template = template
        return self._template

    def make(self) -> Recording:
        return self._kind.like(vars(self.template()))

    def finish(self) -> None:
        """Completes the execution trace, if there is one."""
        template, self._template = self._template, None
        if observer := getattr(template, "execution_trace_observer", None):
            observer.cleanup()
