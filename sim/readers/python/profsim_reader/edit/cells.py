"""Carrying a change of a notebook's code back into the JSON strings of its cells."""

from __future__ import annotations

import difflib
import json
from itertools import accumulate, groupby

from ..source import Source
from .module import CannotEditError


def _lines_in_place_of(old: list[str], new: list[str]) -> list[list[str | None]]:
    """For each old line, what stands for it. None is that line itself, which may be a magic."""
    result: list[list[str | None]] = [[None] for _ in old]
    for tag, first, end, new_first, new_end in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        lines = new[new_first:new_end]
        if tag == "insert":
            # What opens a block belongs to the cell of that block.
            if first == 0 or (lines[-1].endswith(":") and first < len(old)):
                result[first][:0] = lines
            else:
                result[first - 1] += lines
        elif tag != "equal":
            for index in range(first, end):
                place = index - first
                result[index] = list(lines[place:] if index == end - 1 else lines[place : place + 1])
    return result


def edited_notebook(source: Source, raw: str, code: str) -> str:
    replacements = _lines_in_place_of(source.lines, code.split("\n"))
    line_starts = [0, *accumulate(len(line) + 1 for line in raw.split("\n"))]
    tokens = [
        (place, list(group))
        for place, group in groupby(range(len(source.lines)), source.file_positions.__getitem__)
    ]
    for (line, column), indices in reversed(tokens):
        if all(replacements[index] == [None] for index in indices):
            continue
        first = line_starts[line - 1] + column - 1
        value, end = json.JSONDecoder().raw_decode(raw, first) if raw[first] == '"' else ("", first)
        olds = value.removesuffix("\n").split("\n")
        pairs = list(zip(olds, indices))
        if (
            end == first
            or len(olds) != len(indices)
            or any(None not in replacements[index] and old != source.lines[index] for old, index in pairs)
        ):
            raise CannotEditError(f"the code at {source.path}:{line} is not kept as plain lines of its cell")
        news = [(old if new is None else new) + "\n" for old, index in pairs for new in replacements[index]]
        if news and not value.endswith("\n"):
            news[-1] = news[-1][:-1]
        margin = raw[line_starts[line - 1] : first]
        if margin.strip():
            news = ["".join(news)]
        text = f",\n{margin}".join(json.dumps(one, ensure_ascii=False) for one in news)
        if not news and raw.startswith(",\n", end):
            first, end = first - len(margin), end + 2
        elif not news:
            text = '""'
        raw = raw[:first] + text + raw[end:]
    return raw
