"""`prepare_trace()`, `start_trace()` and `stop_trace()`, for a job that calls them itself."""

from __future__ import annotations

from collections.abc import Callable

from profsim._safe.recorder import Recorder
from profsim._safe.recording import Recording
from profsim._safe.schedules import GivenSchedule
from profsim._safe.stepper import Stepper
from torch.profiler import ProfilerAction

ORDER = ("prepare_trace", "start_trace", "stop_trace")


def _warm_up_then_record(step: int) -> ProfilerAction:
    return ProfilerAction.RECORD_AND_SAVE if step else ProfilerAction.WARMUP


class ByHand:
    """One window, as a schedule of two steps, so that the policy keeps the recorder's calls in order."""

    def __init__(
        self, owner: str, make_recording: Callable[[], Recording], keep: Callable[[Recording], None]
    ) -> None:
        self.recorder = Recorder(make_recording, keep, told_of_batches=True)
        self._stepper = Stepper(owner, GivenSchedule.of_argument(_warm_up_then_record), self.recorder)
        self._call_count = 0

    @property
    def due(self) -> str | None:
        return ORDER[self._call_count] if self._call_count < len(ORDER) else None

    def advance(self) -> None:
        call = (self._stepper.start, self._stepper.step, self._stepper.stop)[self._call_count]
        self._call_count += 1
        call()
        self.recorder.begin_batch()
