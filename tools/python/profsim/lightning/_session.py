"""Find a trainer's batches in the actions that it reports to its profiler, and tell the safe policy."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from torch.autograd.profiler import record_function

from profsim._native import Phase, SafePolicy, Schedule
from profsim.lightning._recorder import Recorder

if TYPE_CHECKING:
    from lightning.pytorch import Trainer

PHASES = {
    "train": Phase.train,
    "sanity_check": Phase.sanity,
    "validate": Phase.val,
    "test": Phase.test,
    "predict": Phase.predict,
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


class Session:
    """The policy is called only between batches, where no optimizer or module has a range open."""

    def __init__(self, schedule: Schedule, options: dict[str, Any], steps: dict[str, int]) -> None:
        self.recorder = Recorder(options)
        self.policy = SafePolicy(schedule, self.recorder)
        self.phases_run: dict[Phase, int] = {}  # the batches of the current Trainer call
        self._actions: list[OpenAction] = []
        self._in_batch = False
        self._may_resume = False
        for phase, step in steps.items():
            self.policy.set_step(Phase[phase], step)

    def steps(self) -> dict[str, int]:
        return {phase.name: self.policy.step_of(phase) for phase in Phase}

    def begin_call(self, is_fit: bool) -> None:
        self.abort()
        self._actions.clear()
        self._may_resume = is_fit
        self.phases_run.clear()
        self.recorder.written.clear()

    def end_call(self) -> None:
        self._end_batch()
        if self.policy.running:
            self.policy.stop()

    def abort(self) -> None:
        self._in_batch = False
        self.policy.abort()

    def action_started(self, action: str, trainer: Trainer) -> None:
        hook = hook_of(action)
        if self._may_resume and hook in AFTER_RESTORE:
            self._resume(trainer)
        if hook in BATCH_STARTS:
            self._begin_batch(trainer)
        elif hook.endswith("_next") and self._phase_of(trainer) == self.policy.phase:
            self.recorder.open_step()  # loading a batch is part of its step
        elif hook in EPOCH_ENDS:
            self._end_batch()
        elif hook == "on_exception":
            self.abort()
        opened = self.recorder.open_range("[pl][profile]" + action)
        self._actions.append(OpenAction(action, opened, sys.exc_info()[1]))

    def action_stopped(self, action: str) -> None:
        places = [place for place, each in enumerate(self._actions) if each.name == action]
        if not places:
            return
        stopped = self._actions.pop(places[-1])
        self.recorder.close_range(stopped.range)
        # Lightning stops actions in `finally` blocks, and with no callbacks tells a profiler nothing more.
        raised = sys.exc_info()[1]
        if raised is None or raised is stopped.handled or isinstance(raised, StopIteration):
            if action.startswith("[LightningModule]") and hook_of(action) in BATCH_ENDS:
                self._end_batch()
        elif not any(each.name.startswith(TRAINER_ACTIONS) for each in self._actions):
            self.abort()  # no user code is left that could catch it

    @staticmethod
    def _phase_of(trainer: Trainer) -> Phase | None:
        stage = trainer.state.stage
        return None if stage is None else PHASES.get(stage.value)

    def _resume(self, trainer: Trainer) -> None:
        self._may_resume = False
        if trainer.ckpt_path is not None:
            loop: Any = trainer.fit_loop.epoch_loop
            self.policy.set_step(Phase.train, loop.batch_progress.total.processed)
            self.policy.set_step(Phase.val, loop.val_loop.batch_progress.total.processed)

    def _begin_batch(self, trainer: Trainer) -> None:
        phase = self._phase_of(trainer)
        if phase is None or (self._in_batch and phase == self.policy.phase):
            return
        self._end_batch()
        self.policy.set_phase(phase)
        if not self.policy.running:
            self.policy.start()
        self._in_batch = True
        self.phases_run[phase] = self.phases_run.get(phase, 0) + 1
        self.recorder.begin_batch()

    def _end_batch(self) -> None:
        if self._in_batch:
            self._in_batch = False
            self.recorder.end_batch()
            self.policy.step()
