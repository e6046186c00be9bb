"""Fold a stream of calls into nested repeats as it arrives, so that a regular job takes constant memory."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

LONGEST_BODY = 64
LONGEST_ROUND_BYTES = 4096
TOKEN_TYPE = "H"
TOKEN_BYTES = 2


class Repeat(NamedTuple):
    times: int
    body: tuple[Any, ...]


def push(entries: list[Any], entry: Hashable) -> None:
    entries.append(entry)
    while _merge_end(entries):
        pass


def _merge_end(entries: list[Any]) -> bool:
    last = entries[-1]
    if isinstance(last, Repeat) and _merge_repeat(entries, last):
        return True
    for length in range(1, min(LONGEST_BODY + 1, len(entries))):
        before = entries[-length - 1]
        if (
            isinstance(before, Repeat)
            and len(before.body) == length
            and before.body == tuple(entries[-length:])
        ):
            entries[-length - 1 :] = [Repeat(before.times + 1, before.body)]
            return True
        if before == last and entries[-2 * length : -length] == entries[-length:]:
            entries[-2 * length :] = [Repeat(2, tuple(entries[-length:]))]
            return True
    return False


def _merge_repeat(entries: list[Any], last: Repeat) -> bool:
    before = entries[-2] if len(entries) > 1 else None
    if len(last.body) == 1 and isinstance(last.body[0], Repeat):
        entries[-1] = Repeat(last.times * last.body[0].times, last.body[0].body)
    elif isinstance(before, Repeat) and before.body == last.body:
        entries[-2:] = [Repeat(before.times + last.times, last.body)]
    elif tuple(entries[-len(last.body) - 1 : -1]) == last.body:
        entries[-len(last.body) - 1 :] = [Repeat(last.times + 1, last.body)]
    else:
        return False
    return True


def rewritten(entries: Iterable[Any], replace: Callable[[Any], Iterable[Hashable]]) -> list[Any]:
    """Put `replace(leaf)` in the place of each leaf, and fold what has become alike."""
    result: list[Any] = []
    for entry in entries:
        if not isinstance(entry, Repeat):
            for each in replace(entry):
                push(result, each)
        elif body := rewritten(entry.body, replace):
            push(result, Repeat(entry.times, tuple(body)))
    return result


def leaves(entries: Iterable[Any], times: int = 1) -> Iterator[tuple[Any, int]]:
    """Each leaf in order, with how often it runs."""
    for entry in entries:
        if isinstance(entry, Repeat):
            yield from leaves(entry.body, times * entry.times)
        else:
            yield entry, times


def _round_of(entry: Any) -> bytes:
    """The tokens of one more round of this entry, if it is a repeat and they are few."""
    if not isinstance(entry, Repeat):
        return b""
    if sum(times for _, times in leaves(entry.body)) * TOKEN_BYTES > LONGEST_ROUND_BYTES:
        return b""
    return b"".join(
        _round_of(each) * each.times if isinstance(each, Repeat) else array(TOKEN_TYPE, [each]).tobytes()
        for each in entry.body
    )


def _rounds_at(tokens: bytes, start: int, one_round: bytes) -> int:
    count, stride = 0, max(1, (len(tokens) - start) // len(one_round))
    while stride:
        if tokens.startswith(one_round * stride, start + count * len(one_round)):
            count += stride
        else:
            stride //= 2
    return count


def _feed(entries: list[Any], tokens: bytes, may_wait: bool) -> bytes:
    """Returns the last tokens, unfolded, if they may be the start of one more round."""
    values, start = memoryview(tokens).cast("H"), 0
    while start < len(tokens):
        # Whole rounds are compared as bytes, which costs next to nothing for each token.
        one_round = _round_of(entries[-1]) if entries else b""
        if one_round and (count := _rounds_at(tokens, start, one_round)):
            last = entries.pop()
            push(entries, Repeat(last.times + count, last.body))
            start += count * len(one_round)
        elif may_wait and len(tokens) - start < len(one_round) and one_round.startswith(tokens[start:]):
            break
        else:
            push(entries, values[start // TOKEN_BYTES])
            start += TOKEN_BYTES
    return tokens[start:]


class Fold:
    """Its leaves are tokens: small numbers that stand for calls."""

    def __init__(self) -> None:
        self._entries: list[Any] = []
        self._waiting = b""

    def extend(self, tokens: bytes) -> None:
        self._waiting = _feed(self._entries, self._waiting + tokens, may_wait=True)

    def entries(self) -> list[Any]:
        entries = list(self._entries)
        _feed(entries, self._waiting, may_wait=False)
        return entries

    def size(self) -> int:
        return sum(1 for _ in leaves(self._entries))
