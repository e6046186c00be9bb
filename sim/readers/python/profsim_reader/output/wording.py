"""A cause, as the scenario states it."""

from __future__ import annotations

from ..flow.facts import Facts
from ..values.unknown import Cause

DISTINCT_NAMES = "values.trace_names_differ"


class Wording:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    def key(self, cause: Cause) -> str | None:
        key = self.facts.hints.length_keys.get(cause.length_of, cause.key)
        return None if key in self.facts.given else key

    def text(self, cause: Cause) -> str:
        is_phrase = self.key(cause) is None and (cause.key or cause.subject is None)
        return ("the profiler's calls depend on " if is_phrase else "") + self.subject(cause)

    def subject(self, cause: Cause) -> str:
        subject = cause.subject or "the value of `{code}` at {here}"
        if (self.key(cause) or "").startswith("data.") and cause.length_of is not None:
            subject = "how many batches `{code}` at {here} has on each rank"
        return subject.replace("{here}", str(cause.place)).replace("{code}", cause.place.text)

    def unknown(self, cause: Cause) -> dict[str, str]:
        key = self.key(cause)
        return {"unknown": self.text(cause), **({"set": key} if key else {})}
