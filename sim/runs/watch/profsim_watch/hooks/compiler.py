"""Keep torch.compile from compiling our wrappers, where they run between a job's compiled parts."""

from __future__ import annotations

from types import CodeType, ModuleType
from typing import TYPE_CHECKING

from ..patches import Patches
from . import steps
from .batches import Batches, Caller
from .profiles import Profiles
from .recorder import Recorder

if TYPE_CHECKING:
    from ..session import Session


def install(session: Session, eval_frame: ModuleType) -> None:
    def skip(code: CodeType) -> None:
        eval_frame.skip_code(code)
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                skip(inner)

    # The compiler itself passes over frames that hold no tensor and no module.
    for owner in (Batches, Caller, Patches, Profiles, Recorder, steps):
        for method in vars(owner).values():
            if hasattr(method, "__code__"):
                skip(method.__code__)
