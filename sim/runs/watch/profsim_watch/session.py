"""All that is watched in one process, or in one block of a test."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .capture.base import UNFINISHED, Capture, Ending
from .capture.outcome import Recording, text_of
from .capture.script import ScriptCapture
from .hooks.batches import Batches
from .hooks.profiles import Profiles
from .hooks.recorder import Recorder
from .imports import HOOKS, ImportWatcher, is_imported
from .patches import Patches
from .script_log import ScriptLog
from .sites import raising_site, user_site
from .store import Journal

RANK_VARIABLES = ("RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "LOCAL_RANK")


def ending_by(error: BaseException | None) -> Ending:
    """An interrupt is the user's own way to end a job, and no failure of it."""
    errors: list[BaseException] = []
    while isinstance(error, Exception) and error not in errors:
        errors.append(error)
        error = error.__cause__ or error.__context__
    return Ending(True, tuple(map(text_of, errors)), raising_site(errors[0]) if errors else None)


class Session:
    def __init__(self, command: str, start_folder: str, run_folder: str | None = None) -> None:
        self.torch: Any = sys.modules["torch"]
        self.command = command
        self.start_folder = start_folder
        self.run_folder = run_folder
        self.alert: Callable[[Capture, Ending | None, str], None] = lambda *_: None
        """Called when something has become certain, with a heading if a whole prediction is wanted."""
        self.before_misuse: Callable[[], None] = lambda: None
        self.has_missed_a_profiler = False
        self.fault: Exception | None = None
        self.patches = Patches(self._give_up)
        self.stack = {"torch": str(self.torch.__version__)}
        self.script = ScriptLog(Journal(ScriptCapture(self.stack, command, start_folder), run_folder))
        self.journals: list[Journal[Any]] = []
        """Those of the jobs that have a profiler, in the order in which they got one."""
        self.recording: tuple[Capture, Recording] | None = None
        self.batches = Batches(self)
        self.recorder = Recorder(self)
        self.profiles = Profiles(self)
        self._imports = ImportWatcher({})
        self._known_rank: int | None = None  # it outlasts the process group

    def begin(self) -> None:
        for hook in (self.batches, self.recorder, self.profiles):
            hook.install()
        install = self.patches.guarded(self._install_hook)
        for name in HOOKS:
            if is_imported(name):
                install(sys.modules[name])
            else:
                self._imports.actions[name] = install
        sys.meta_path.insert(0, self._imports)

    def detach(self) -> None:
        self.patches.undo()
        self.recorder.stop_labelling()
        if self._imports in sys.meta_path:
            sys.meta_path.remove(self._imports)

    def finish(self, ending: Ending) -> None:
        self.batches.close()
        for journal in self.journals:
            self.save(journal, ending)

    def save(self, journal: Journal[Any], ending: Ending = UNFINISHED, is_urgent: bool = False) -> None:
        if journal not in self.journals:
            self.journals.append(journal)
        journal.save(self.rank(), ending, is_urgent)

    def say(self, journal: Journal[Any], ending: Ending | None = None, heading: str = "") -> None:
        self.save(journal, is_urgent=True)
        self.alert(journal.capture, ending, heading)

    def note_unknown_profiler(self) -> None:
        self.has_missed_a_profiler = True
        reason = "this profiler was made before the watch began, or in another process"
        self.script.give_up(reason, user_site(sys._getframe()))
        self.save(self.script.journal)

    def rank(self) -> int | None:
        """None in a loader's worker, which is no rank of the job."""
        if self.torch.utils.data.get_worker_info() is not None:
            return None
        distributed = self.torch.distributed
        if distributed.is_available() and distributed.is_initialized():
            self._known_rank = int(distributed.get_rank())
        if self._known_rank is not None:
            return self._known_rank
        given = (os.environ.get(name, "") for name in RANK_VARIABLES)
        return next((int(text) for text in given if text.isdecimal()), 0)

    def _install_hook(self, module: ModuleType) -> None:
        importlib.import_module(f"{__package__}.hooks.{HOOKS[module.__name__]}").install(self, module)

    def _give_up(self, error: Exception) -> None:
        self.fault = error
        reason = f"profsim stopped watching after a fault of its own ({text_of(error)})"
        try:
            if self.run_folder is not None:
                print(f"profsim watch: {reason}. The job goes on.", file=sys.stderr, flush=True)
            for journal in self.journals or [self.script.journal]:
                journal.refresh()
                journal.capture.give_up(reason)
                self.save(journal, Ending(is_orderly=True))
        except Exception:  # the disk may be the cause, and the last saved capture then stands
            pass
