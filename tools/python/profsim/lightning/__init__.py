"""For Lightning: a profiler that keeps to its schedule, and a check of a live `Trainer`."""

from profsim._lightning.profiler import ScheduledProfiler
from profsim.lightning._trainer_check import check_trainer

__all__ = ["ScheduledProfiler", "check_trainer"]
