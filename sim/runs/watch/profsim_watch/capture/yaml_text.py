"""A scenario as YAML. The standard library has no writer for it, but a JSON string is a YAML string."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

LINE_WIDTH = 100
PLAIN = re.compile(r"(?!(?i:true|false|null|yes|no|on|off|y|n)\Z)[A-Za-z_][A-Za-z0-9_.-]*")
UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and PLAIN.fullmatch(value):
        return value
    return UNPRINTABLE.sub(
        lambda match: f"\\u{ord(match.group()):04x}", json.dumps(value, ensure_ascii=False)
    )


def _fits(value: Any, indent: int) -> bool:
    is_scalars = isinstance(value, list) and all(isinstance(item, int) for item in value)
    return not isinstance(value, (dict, list)) or is_scalars or indent + len(_flow(value)) <= LINE_WIDTH


def _block(value: Any, indent: int) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            if _fits(item, indent + len(key)):
                yield f"{_flow(key)}: {_flow(item)}"
            else:
                yield f"{_flow(key)}:"
                yield from ("  " + line for line in _block(item, indent + 2))
        return
    for item in value:
        lines = [_flow(item)] if _fits(item, indent) else _block(item, indent + 2)
        yield from (("  " if place else "- ") + line for place, line in enumerate(lines))


def to_yaml(scenario: dict[str, Any]) -> bytes:
    return "".join(line + "\n" for line in _block(scenario, 0)).encode("utf-8", "replace")
