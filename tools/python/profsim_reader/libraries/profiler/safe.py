"""profsim's own profilers."""

from __future__ import annotations

from functools import partial

from ... import libraries
from ...machine import Machine
from ...values.objects import Arguments
from ...values.unknown import Value
from ..library import Library
from ..trainers.job import TrainerProfiler
from .arguments import read_options
from .calls import Profiler
from .schedules import NAMES, Schedule

LIBRARY = Library()
_OWN = ("dirpath", "filename", "use_gzip", "count_from_resume", "record_module_names")
_NUMBERS = {"wait": 1, "warmup": 1, "active": 3, "repeat": 1}


class SafeProfiler(Profiler):
    def do_set_phase(self, m: Machine, arguments: Arguments) -> None:
        phase = arguments.get(0, "phase")
        if phase in ("train", "val", "test", "predict", "sanity"):
            self.emit(m, f"phase_{phase}")
        else:
            m.doubt("which phase is set at {here} is not known")
        m.write(self, "step_num", m.unknown())
        m.write(self, "scheduled_step", m.unknown())

    def do_set_step(self, m: Machine, arguments: Arguments) -> None:
        if arguments.get(1, "phase") is not None:
            m.doubt("the count of another phase is set at {here}, which is not modelled")
        self.assign(m, "step_num", arguments.get(0, "step"))


def _as_safe(m: Machine, profiler: Profiler) -> None:
    read_options(m, profiler, own=_OWN + NAMES)
    profiler.keys["policy"] = "safe"
    if profiler.arguments.named.get("on_trace_ready") is not None:
        profiler.keys["on_trace_ready"] = True
    if profiler.arguments.named.get("count_from_resume") is True:
        profiler.keys["count_from_resume"] = True


@LIBRARY.model("profsim.torch", "profile")
def _profile(m: Machine, arguments: Arguments) -> Value:
    profiler = SafeProfiler(arguments)
    _as_safe(m, profiler)
    profiler.emit(m, "create")
    return profiler


def _for_trainer(leading: tuple[str, ...], m: Machine, arguments: Arguments) -> Value:
    named = {**dict(zip(leading + NAMES, arguments.positional)), **arguments.named}
    numbers = {**_NUMBERS, **{name: named[name] for name in NAMES if name in named}}
    profiler = TrainerProfiler(arguments.replace([], {"schedule": Schedule(numbers, arguments), **named}))
    _as_safe(m, profiler)
    profiler.keys.update({name: named[name] for name in leading if isinstance(named.get(name), str)})
    profiler.try_handler(m)
    return profiler


LIBRARY.model("profsim.lightning", "ScheduledProfiler")(
    lambda m, given: _for_trainer(("dirpath", "filename"), m, given)
)
LIBRARY.model("profsim.transformers", "ProfilerCallback")(
    lambda m, given: _for_trainer(("dirpath",), m, given)
)
for _name in (
    "schedule",
    "tensorboard_trace_handler",
    "ProfilerAction",
    "ProfilerActivity",
    "record_function",
):
    LIBRARY.constants["profsim.torch." + _name] = partial(
        lambda path, m: libraries.external(m, path), "torch.profiler." + _name
    )
