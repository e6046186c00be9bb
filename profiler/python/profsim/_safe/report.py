"""Tell the user of a problem, without ever failing the job."""

from __future__ import annotations

import inspect
import logging
import os
import warnings
from typing import Union

AnyPath = Union[str, "os.PathLike[str]"]


class ProfsimWarning(UserWarning):
    """A schedule will not do, or did not do, what it seems to ask for."""


def _callers_level() -> int:
    """The `stacklevel` at which `warn` points outside this package."""
    level, frame = 0, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith("profsim."):
        level, frame = level + 1, frame.f_back
    return level


def warn(message: str) -> None:
    try:
        warnings.warn(message, ProfsimWarning, stacklevel=_callers_level())
    except ProfsimWarning:  # under -W error
        logging.getLogger("profsim").warning(message)


def cause_of(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
