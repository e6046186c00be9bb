"""profsim's own profilers."""

from __future__ import annotations

from functools import partial

from ...machine import Machine
from ...outside.library import Library
from ...runtime import errors
from ...runtime.models import Native
from ...values.objects import Arguments
from ...values.unknown import MISSING, Value
from ...words import words
from ..trainers.job import TrainerProfiler
from .arguments import read_options
from .calls import Profiler
from .schedules import NAMES, Schedule

LIBRARY = Library()
_FILES = ("dirpath", "filename", "use_gzip")
_OWN = (*_FILES, "count_from_resume", "record_module_names")
_TORCH = words("""
    activities schedule on_trace_ready record_shapes profile_memory with_stack with_flops with_modules
    experimental_config execution_trace_observer acc_events custom_trace_id_callback post_processing_timeout_s
    use_cuda
""")
_NUMBERS = {"wait": 1, "warmup": 1, "active": 3, "repeat": 1}


class SafeProfiler(Profiler):
    def do_start(self, m: Machine, arguments: Arguments) -> None:
        is_again = "is_on" in self.slots
        super().do_start(m, arguments)
        m.write(self, "is_on", True)
        if is_again:
            self._lose_count(m)

    def do_stop(self, m: Machine, arguments: Arguments) -> None:
        if self.slots.get("is_on", False) is False:
            self.emit(m, "leave" if m.cleaning_up else "stop")
        else:
            super().do_stop(m, arguments)
            m.write(self, "is_on", False)

    def do_step(self, m: Machine, arguments: Arguments) -> None:
        if self.slots.get("is_on") is not True:
            self._lose_count(m)
        super().do_step(m, arguments)

    def _lose_count(self, m: Machine) -> None:
        """Only the core knows what a call out of place, or another phase, leaves of the count."""
        m.write(self, "step_num", m.unknown())
        m.write(self, "scheduled_step", m.unknown())

    def do_set_phase(self, m: Machine, arguments: Arguments) -> None:
        phase = arguments.get(0, "phase")
        if phase in ("train", "val", "test", "predict", "sanity"):
            self.emit(m, f"phase_{phase}")
        else:
            m.doubt("which phase is set at {here} is not known")
        self._lose_count(m)

    def do_set_step(self, m: Machine, arguments: Arguments) -> None:
        if arguments.get(1, "phase") is not None:
            m.doubt("the count of another phase is set at {here}, which is not modelled")
        self.assign(m, "step_num", arguments.get(0, "step"))


class ProfilerCallback(TrainerProfiler):
    is_callback = True

    def attribute(self, m: Machine, name: str) -> Value:
        if name == "key_averages" and not self.is_in_handler:
            return Native(lambda m, arguments: m.unknown(library="logging"))
        return super().attribute(m, name)


def _as_safe(m: Machine, profiler: Profiler) -> None:
    read_options(m, profiler, own=_OWN + NAMES)
    profiler.keys["policy"] = "safe"
    if profiler.arguments.named.get("on_trace_ready") is not None:
        profiler.keys["on_trace_ready"] = True
    if profiler.arguments.named.get("count_from_resume") is True:
        profiler.keys["count_from_resume"] = True


def _refuse_others(m: Machine, owner: str, arguments: Arguments, own: tuple[str, ...]) -> None:
    for name in arguments.named:
        if name not in _TORCH and name not in own:
            message = f"{owner}() got an unexpected keyword argument {name!r}"
            errors.refuse(m, message)


@LIBRARY.model("profsim.torch", "profile")
def _profile(m: Machine, arguments: Arguments) -> Value:
    if arguments.positional:
        errors.refuse(m, "profile() takes its arguments by keyword only")
    _refuse_others(m, "profile", arguments, _FILES)
    profiler = SafeProfiler(arguments)
    _as_safe(m, profiler)
    profiler.emit(m, "create")
    return profiler


def _for_trainer(
    kind: type[TrainerProfiler], leading: tuple[str, ...], m: Machine, arguments: Arguments
) -> Value:
    named = {**dict(zip(leading + NAMES, arguments.positional)), **arguments.named}
    numbers = {**_NUMBERS, **{name: named[name] for name in NAMES if name in named}}
    profiler = kind(arguments.replace([], {"schedule": Schedule(numbers, arguments), **named}))
    _as_safe(m, profiler)
    profiler.keys.update({name: named[name] for name in leading if isinstance(named.get(name), str)})
    profiler.try_handler(m)
    return profiler


@LIBRARY.model("profsim.transformers", "ProfilerCallback")
def _callback(m: Machine, arguments: Arguments) -> Value:
    callback = _for_trainer(ProfilerCallback, ("dirpath",), m, arguments)
    _refuse_others(m, "ProfilerCallback", arguments, (*_FILES, *NAMES, "count_from_resume"))
    return callback


def _inherited(m: Machine, receiver: Value, base: str, name: str) -> Value:
    if base in LIBRARY.models:
        m.doubt(f"a subclass of {base} is used at {{here}}, which is not modelled")
    return MISSING


LIBRARY.inherited = _inherited
LIBRARY.model("profsim.lightning", "ScheduledProfiler")(
    lambda m, given: _for_trainer(TrainerProfiler, ("dirpath", "filename"), m, given)
)
for _name in (
    "schedule",
    "tensorboard_trace_handler",
    "ProfilerAction",
    "ProfilerActivity",
    "record_function",
):
    LIBRARY.constants["profsim.torch." + _name] = partial(
        lambda path, m: m.external(path), "torch.profiler." + _name
    )
