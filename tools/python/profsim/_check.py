from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from profsim import _native
from profsim._safe.report import AnyPath


@dataclass(frozen=True)
class Trace:
    batches: list[str]
    steps: list[int]
    partial: bool = False


@dataclass(frozen=True)
class Finding:
    code: str
    level: str
    message: str
    help: str


@dataclass(frozen=True)
class Prediction:
    """What `profsim check` reports. `str()` gives its report, and `json` its whole result."""

    exit_code: int
    error: str | None
    cannot_tell: str | None
    """Why the prediction covers only the start of the job, if it does."""
    trace_count: int | None
    traces: list[Trace]
    findings: list[Finding]
    json: dict[str, Any] = field(repr=False)
    _report: str = field(repr=False)
    _has_caveat: bool = field(repr=False, default=False)

    @property
    def ok(self) -> bool:
        """Whether the whole job was predicted, with no finding worse than a warning."""
        return self.exit_code == 0

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self._report


def _plain(value: object) -> object:
    """What JSON can hold in place of a config object, a NumPy number or a path."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return list(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise _native.InputError(f"a scenario holds plain values, and {value!r} is not one")


def _to_json(value: object, indent: int | None = None) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False, indent=indent)
    except (TypeError, ValueError) as error:
        raise _native.InputError(str(error)) from None


def _assignments(settings: Mapping[str, Any] | None) -> list[str]:
    return [f"{key}={_to_json(value)}" for key, value in (settings or {}).items()]


def _prediction(exit_code: int, text: str, report: str, has_caveat: bool) -> Prediction:
    result = json.loads(text)
    return Prediction(
        exit_code,
        result["error"],
        result.get("cannot_tell", {}).get("message"),
        result["trace_count"],
        [Trace(each["batches"], each["steps"], each.get("partial", False)) for each in result["traces"]],
        [Finding(each["code"], each["level"], each["message"], each["help"]) for each in result["findings"]],
        result,
        report,
        has_caveat,
    )


def check_mapping(
    scenario: Mapping[str, Any], origin: str, settings: Mapping[str, Any] | None, notes: Sequence[str] = ()
) -> Prediction:
    text = _to_json(scenario, indent=1)
    return _prediction(*_native.check_json(text, origin, _assignments(settings), list(notes)))


def check(
    job: Mapping[str, Any] | AnyPath | Sequence[AnyPath], settings: Mapping[str, Any] | None = None
) -> Prediction:
    """Predict one job, as `profsim check` does.

    Args:
        job: A scenario as a dict, the path of a scenario or config, or paths that overlay one another.
        settings: Scenario keys to set afterwards, such as `{"data.train": 100}`.

    Raises:
        InputError: The job cannot be read. A job that would fail is not an error here, but a finding.
    """
    if isinstance(job, Mapping):
        return check_mapping(job, "<dict>", settings)
    paths = [job] if isinstance(job, (str, os.PathLike)) else list(job)
    if not paths:
        raise _native.InputError("give a scenario, or at least one path")
    return _prediction(*_native.check_files([os.fsencode(path) for path in paths], _assignments(settings)))
