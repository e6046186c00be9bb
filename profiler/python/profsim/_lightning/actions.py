"""Find a trainer's batches in the actions that it reports to its profiler, and tell the safe policy."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from profsim._lightning.progress import validation_count
from profsim._native import Phase
from profsim._safe.session import Session
from torch.autograd.profiler import record_function

if TYPE_CHECKING:
    from lightning.pytorch import Trainer

PHASES = {
    "train": Phase.train,
    "sanity_check": Phase.sanity,
    "validate": Phase.val,
    "test": Phase.test,
    "predict": Phase.predict,
}
FIRST_PHASES = {"fit": Phase.train, **PHASES}
# With no Trainer, these alone tell of a batch.
STEP_FUNCTIONS = {
    "training_step": Phase.train,
    "validation_step": Phase.val,
    "test_step": Phase.test,
    "predict_step": Phase.predict,
}
LOOPS = ("train", "validation", "test", "predict")
# A step that takes `dataloader_iter` has no transfer to the device.
BATCH_STARTS = {"batch_to_device", *(f"on_{loop}_batch_start" for loop in LOOPS)}
BATCH_ENDS = {f"on_{loop}_batch_end" for loop in LOOPS}
# A hook may cut an epoch short, and its last batch then has no end of its own.
EPOCH_ENDS = {f"on_{loop}_epoch_end" for loop in LOOPS}
# One of these comes after a checkpoint is restored and before its counts change.
AFTER_RESTORE = BATCH_STARTS | {"on_train_start", "on_fit_end"}
TRAINER_ACTIONS = (
    "[LightningModule]",
    "[LightningDataModule]",
    "[Callback]",
    "[Strategy]",
    "[_",
    "run_training_",
)


class OpenAction(NamedTuple):
    name: str
    range: record_function | None
    handled: BaseException | None  # the exception that was already being handled when it began


def hook_of(action: str) -> str:
    return action.rpartition(".")[2] if action.startswith(TRAINER_ACTIONS) else ""


def is_trainers(action: str) -> bool:
    return action.startswith(TRAINER_ACTIONS) or action == "save_checkpoint"


def _phase_stepped_by(action: str) -> Phase | None:
    return next((phase for name, phase in STEP_FUNCTIONS.items() if action.endswith(name)), None)


class Actions:
    def __init__(self, session: Session, count_from_resume: bool) -> None:
        self.session = session
        self.has_trainer = False
        self.only_tuned = False
        """Whether the batches of this Trainer call have all been a tuner's trials."""
        self._count_from_resume = count_from_resume
        self._open: list[OpenAction] = []
        self._will_resume: bool | None = False  # None until a fit has shown whether it has a checkpoint
        self._earlier_epochs: tuple[int, int] | None = None  # before the checkpoint's, and their batches

    def begin_call(self, stage: str | None) -> None:
        """With no stage, the job uses the profiler without a Trainer."""
        self.session.begin_call()
        self.has_trainer = stage is not None
        self.only_tuned = False
        self._open.clear()
        self._will_resume = None if stage == "fit" else False
        if self.session.stepper.schedule.records_everything:
            self.session.enter_phase(FIRST_PHASES.get(stage or "", Phase.train))

    def started(self, action: str, trainer: Trainer | None) -> None:
        if trainer is not None:
            self._follow(hook_of(action), trainer)
        elif (phase := _phase_stepped_by(action)) is not None:
            self.session.begin_step(phase)
        opened = self.session.recorder.open_range("[pl][profile]" + action)
        self._open.append(OpenAction(action, opened, sys.exc_info()[1]))

    def stopped(self, action: str) -> None:
        places = [place for place, each in enumerate(self._open) if each.name == action]
        if not places:
            return
        stopped = self._open.pop(places[-1])
        self.session.recorder.close_range(stopped.range)
        # Lightning stops actions in `finally` blocks, and with no callbacks tells a profiler nothing more.
        raised = sys.exc_info()[1]
        if not self.has_trainer:
            if _phase_stepped_by(action) is not None:
                self.session.end_step()
        elif raised is None or raised is stopped.handled or isinstance(raised, StopIteration):
            if action.startswith("[LightningModule]") and hook_of(action) in BATCH_ENDS:
                self.session.end_step()
        elif not any(each.name.startswith(TRAINER_ACTIONS) for each in self._open):
            self.session.abort()  # no user code is left that could catch it

    def _follow(self, hook: str, trainer: Trainer) -> None:
        session = self.session
        if self._will_resume is None and hook == "on_fit_start":
            self._will_resume = trainer.ckpt_path is not None  # before a tuner restores a file of its own
        if self._will_resume and hook in AFTER_RESTORE and not self._in_trial():
            self._resume(trainer)
        if hook in BATCH_STARTS or hook.endswith("_next"):
            if (phase := self._phase_of(trainer)) is not None:
                self._begin_batch_or_loading(hook, phase, trainer)
        elif hook in EPOCH_ENDS:
            session.end_step()
        elif hook == "on_exception":
            session.abort()
        elif self._waits_after_sanity_check() and self._phase_of(trainer) == Phase.train:
            session.enter_phase(Phase.train)

    def _waits_after_sanity_check(self) -> bool:
        """With no schedule, the hooks before the first training batch are recorded too."""
        policy, schedule = self.session.policy, self.session.stepper.schedule
        return schedule.records_everything and policy.running and policy.phase == Phase.sanity

    def _begin_batch_or_loading(self, hook: str, phase: Phase, trainer: Trainer) -> None:
        session = self.session
        if phase == Phase.val and self._earlier_epochs is not None:
            self._count_earlier_validation(trainer, *self._earlier_epochs)
        if hook in BATCH_STARTS:
            self.only_tuned = self._in_trial()
            return session.begin_step(phase)
        if phase != session.policy.phase or not session.policy.running:
            session.enter_phase(phase)
        session.recorder.open_step()  # loading a batch is part of its step

    def _in_trial(self) -> bool:
        """A tuner runs the trainer's loops from inside a callback's hook."""
        return any(each.name.startswith("[Callback]") for each in self._open)

    def _phase_of(self, trainer: Trainer) -> Phase | None:
        stage = trainer.state.stage
        if stage is None:
            return None
        return Phase.sanity if self._in_trial() else PHASES.get(stage.value)

    def _resume(self, trainer: Trainer) -> None:
        self._will_resume, self._earlier_epochs = False, None
        loop: Any = trainer.fit_loop.epoch_loop
        train, val = (each.batch_progress.total.processed for each in (loop, loop.val_loop))
        self.session.resume({Phase.train: train, Phase.val: val}, self._count_from_resume)
        epochs: Any = trainer.fit_loop.epoch_progress.total
        epoch_count = epochs.started - 1
        if epoch_count > 0 and not self._count_from_resume:
            self._earlier_epochs = epoch_count, train - loop.batch_progress.current.processed

    def _count_earlier_validation(self, trainer: Trainer, epoch_count: int, batch_count: int) -> None:
        """It waits for the first validation, when the loaders' lengths are known."""
        self._earlier_epochs = None
        lengths: Any = trainer.num_val_batches
        per_pass = sum(lengths) if isinstance(lengths, list) else lengths
        interval = getattr(trainer, "val_check_batch", None)
        if interval and not math.isinf(per_pass):
            every = trainer.check_val_every_n_epoch
            earlier = per_pass * validation_count(batch_count, batch_count // epoch_count, interval, every)
            self.session.stepper.set_step(Phase.val, self.session.policy.step_of(Phase.val) + earlier)
