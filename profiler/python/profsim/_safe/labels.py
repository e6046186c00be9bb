"""The `ProfilerStep#` labels among a recording's events."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from torch.profiler import DeviceType

LABEL = "ProfilerStep#"


class Span(NamedTuple):
    start: int
    end: int


def span_of(event: Any) -> Span:
    if hasattr(event, "start_ns"):
        return Span(event.start_ns(), event.start_ns() + event.duration_ns())
    return Span(event.start_us(), event.start_us() + event.duration_us())


def is_on_host(event: Any) -> bool:
    return bool(event.device_type() == DeviceType.CPU)


def host_labels(events: Sequence[Any]) -> list[Any]:
    """A GPU repeats a label over the kernels that its step launched, however late they run."""
    return [event for event in events if event.name().startswith(LABEL) and is_on_host(event)]


def own_labels(events: Sequence[Any]) -> list[Any]:
    """The profiler's follow one another, and any that the job makes itself begin inside them."""
    own: list[Any] = []
    for label in sorted(host_labels(events), key=lambda each: (span_of(each).start, -span_of(each).end)):
        if not own or span_of(label).start >= span_of(own[-1]).end:
            own.append(label)
    return own


class _Node:
    """An event of the tree, whose own links cannot be changed."""

    def __init__(self, event: Any, parent: _Node | None) -> None:
        self._event = event
        self.parent = parent
        self.children: list[_Node] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._event, name)


class WithoutLabels:
    """Kineto's results as PyTorch gives them with no schedule, when a label would dilute every percentage."""

    def __init__(self, results: Any, names: Collection[str]) -> None:
        self._results = results
        self._names = names
        self._tree: list[_Node] | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._results, name)

    def events(self) -> list[Any]:
        events = self._results.events()
        own = set(map(id, own_labels(events)))
        return [
            event
            for event in events
            if event.name() not in self._names or (is_on_host(event) and id(event) not in own)
        ]

    def experimental_event_tree(self) -> list[_Node]:
        if self._tree is None:
            self._tree, unseen = [], set(self._names)
            pending: list[tuple[Any, _Node | None]] = [
                (root, None) for root in reversed(self._results.experimental_event_tree())
            ]
            while pending:
                event, parent = pending.pop()
                if event.name in unseen:
                    unseen.remove(event.name)
                else:
                    siblings = self._tree if parent is None else parent.children
                    parent = _Node(event, parent)
                    siblings.append(parent)
                pending += [(child, parent) for child in reversed(event.children)]
        return list(self._tree)
