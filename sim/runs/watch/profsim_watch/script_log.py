"""Note a program's calls in its capture, as they happen."""

from __future__ import annotations

from collections.abc import Callable

from .capture.outcome import Raised
from .capture.profilers import ProfilerSpec
from .capture.script import MOST_EVENTS, TOO_IRREGULAR, Event, Failure, ScriptCapture
from .sites import Site
from .store import Journal


class ScriptLog:
    def __init__(self, journal: Journal[ScriptCapture]) -> None:
        self.journal = journal
        self.capture = journal.capture
        self.awaiting_batches: set[ProfilerSpec] = set()
        """Those that are started, and have not yet seen a batch."""
        self.add: Callable[[int], None] = journal.add
        """Takes a token. While a failure is open, it first settles that."""
        self._tokens: dict[Event, int] = {}

    def token_of(self, event: Event) -> int:
        if event not in self._tokens:
            if len(self._tokens) == MOST_EVENTS:
                self.give_up(TOO_IRREGULAR, event.site)
                return MOST_EVENTS
            self.capture.events.append(event)
            self._tokens[event] = len(self.capture.events)
            self.journal.refresh()
        return self._tokens[event]

    def note(self, *events: Event) -> None:
        failure = self.capture.failure
        if failure is not None and events[0].call == "leave":
            failure.unwinding.extend(events)
            return
        for event in events:
            self.add(self.token_of(event))

    def note_batches_seen(self) -> None:
        while self.awaiting_batches:
            self.awaiting_batches.pop().saw_batches = True
        self.journal.refresh()

    def note_failure(self, events: list[Event], error: BaseException) -> None:
        if self.capture.failure is not None:
            self._go_on_past(self.capture.failure)
        self.capture.failure = Failure(Raised.of(error), events, [])
        self.add = self._add_after_failure

    def note_misuse(self, events: list[Event]) -> None:
        """The recorder is about to be called out of order, and nothing is predicted past that."""
        failure = self.capture.failure
        if failure is not None and events[0].call == "leave" and self.capture.code_of(failure):
            self.capture.failure, events = None, failure.call + failure.unwinding + events
        for event in events:
            self.add(self.token_of(event))
        self.journal.refresh()

    def give_up(self, reason: str, site: Site | None) -> None:
        """End the script here. What really happens is still noted."""
        if self.capture.unknown is None:
            self.journal.refresh()
            self.capture.give_up(reason, site)
            self.journal.refresh()

    def _add_after_failure(self, token: int) -> None:
        self.add = self.journal.add
        if self.capture.failure is not None:
            self._go_on_past(self.capture.failure)
        self.add(token)

    def _go_on_past(self, failure: Failure) -> None:
        """The program has caught the exception."""
        self.capture.failure = None
        if reason := self.capture.why_unknown_past(failure):
            self.give_up(reason, failure.call[0].site)
        for event in failure.unwinding:
            self.note(event)
        self.journal.refresh()
