"""Take batches and phases from Hugging Face's Trainer, whose methods for one batch are often overridden."""

from __future__ import annotations

import functools
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..patches import Observation

if TYPE_CHECKING:
    from ..session import Session

PHASES = {"train": "train", "evaluate": "val", "predict": "predict"}
EVENTS_BEFORE_A_BATCH = ("on_step_begin", "on_substep_end", "on_prediction_step")


def install(session: Session, module: ModuleType) -> None:
    batches = session.batches

    def observe_call(phase: str, /, *_: Any, **__: Any) -> Observation:
        batches.close()
        outer_phase, batches.trainer_phase = batches.trainer_phase, phase
        batches.expects_batch = phase != "train"
        yield
        batches.trainer_phase, batches.expects_batch = outer_phase, False

    def observe_event(_: Any, event: str, /, *__: Any, **___: Any) -> Observation:
        yield
        if event in EVENTS_BEFORE_A_BATCH:
            batches.expects_batch = True

    for name, phase in PHASES.items():
        session.patches.observe(module.Trainer, name, functools.partial(observe_call, phase))
    session.patches.observe(module.CallbackHandler, "call_event", observe_event)
