"""A scenario in the making, with what it lacks and what it assumes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


class NotModelled(Exception):
    """No scenario describes the trainer."""


@dataclass
class Draft:
    scenario: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def lacks(self, key: str, fact: str) -> None:
        """The answer is "cannot tell", unless `settings` gives the key."""
        self.scenario.setdefault("unknown", []).append({"key": key, "reason": fact})

    def cannot_tell(self, reason: str) -> None:
        self.scenario.setdefault("unknown", []).append({"reason": reason})


def is_a(value: object, class_name: str) -> bool:
    """By name, since each of Lightning's two packages has its own classes."""
    return any(each.__name__ == class_name for each in type(value).__mro__)


def is_lightnings(definition: object) -> bool:
    return str(getattr(definition, "__module__", "")).startswith(("lightning.", "pytorch_lightning."))


def overrides(owner: object, hook: str) -> bool:
    method = getattr(owner, hook, None)
    return method is not None and not str(getattr(method, "__module__", "")).startswith(
        ("lightning.pytorch.core", "pytorch_lightning.core")
    )
