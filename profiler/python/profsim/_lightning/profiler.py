from __future__ import annotations

import functools
import json
import numbers
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Optional, Union

import torch
from profsim._lightning.actions import Actions, is_trainers
from profsim._lightning.base import MisconfigurationError, Profiler
from profsim._lightning.module_ranges import compiled_graph_count, module_ranges
from profsim._lightning.table import Table, events_of
from profsim._safe import arguments
from profsim._safe.output import Output, current_rank
from profsim._safe.recording import NvtxRecording, Recording
from profsim._safe.recordings import Recordings
from profsim._safe.report import cause_of, warn
from profsim._safe.schedules import NUMBER_DEFAULTS, GivenSchedule
from profsim._safe.session import Session
from torch.profiler import ProfilerAction, ProfilerActivity

OWNER = "ScheduledProfiler"
DEFAULT_CYCLE_LENGTH = sum(NUMBER_DEFAULTS[name] for name in ("wait", "warmup", "active"))


def _take_schedule(options: dict[str, Any], **counts: Any) -> GivenSchedule:
    is_passed = "schedule" in options
    try:
        return arguments.take_schedule(OWNER, options, **counts)
    except (TypeError, ValueError) as error:
        if not is_passed:
            raise
        raise MisconfigurationError(str(error)) from None


def _take_older_arguments(options: dict[str, Any]) -> None:
    """`PyTorchProfiler` takes these of `torch.autograd.profiler.profile` too."""
    use_cpu, use_cuda = options.pop("use_cpu", True), options.pop("use_cuda", True)
    options.pop("use_kineto", None)
    options.pop("use_device", None)
    if not options.get("activities"):
        wanted = {ProfilerActivity.CPU: use_cpu, ProfilerActivity.CUDA: use_cuda}
        # None leaves it to PyTorch, which asks the drivers, and so must wait until the trainer has forked.
        options["activities"] = None if all(wanted.values()) else [each for each in wanted if wanted[each]]


class ScheduledProfiler(Profiler):
    # Lightning's destructor runs even if the arguments were refused.
    _actions: Actions | None = None

    def __init__(
        self,
        dirpath: Optional[Union[str, Path]] = None,  # noqa: UP007, UP045 (LightningCLI reads these on Python 3.9)
        filename: Optional[str] = None,  # noqa: UP045
        wait: int = 1,
        warmup: int = 1,
        active: int = 3,
        repeat: int = 1,
        skip_first: int = 0,
        skip_first_wait: Union[int, bool] = 0,  # noqa: UP007
        record_shapes: bool = False,
        profile_memory: bool = False,
        with_stack: bool = False,
        with_flops: bool = False,
        use_gzip: bool = False,
        *,
        count_from_resume: bool = False,
        group_by_input_shapes: bool = False,
        emit_nvtx: bool = False,
        export_to_chrome: bool = True,
        row_limit: int = 20,
        sort_by_key: Optional[str] = None,  # noqa: UP045
        record_module_names: bool = True,
        table_kwargs: Optional[dict[str, Any]] = None,  # noqa: UP045
        with_modules: bool = False,
        acc_events: bool = False,
        export_to_flame_graph: bool = False,
        metric: str = "self_cpu_time_total",
        **profiler_kwargs: Any,
    ) -> None:
        """Record whole batches with PyTorch's profiler, on a schedule that each phase keeps for itself.

        Args:
            dirpath: The folder for traces. The default is the trainer's log folder.
            filename: What the names of traces begin with. If given, the report goes to a file too.
            wait: Batches to leave alone at the start of each cycle.
            warmup: Batches to trace and throw away, after those.
            active: Batches to record, after those.
            repeat: Cycles in each phase. 0 repeats without end.
            skip_first: Batches to leave alone before the first cycle.
            skip_first_wait: If not 0, the first cycle has no wait.
            record_shapes: Record the shapes of operators' inputs.
            profile_memory: Record allocations.
            with_stack: Record Python stacks.
            with_flops: Estimate the FLOPs of matrix products and convolutions.
            use_gzip: Write `.json.gz` files.
            count_from_resume: Count batches from the checkpoint, and not from the start of training.
            group_by_input_shapes: With `record_shapes`, give each shape its own row of the table.
            emit_nvtx: Emit NVTX ranges for Nsight during each window, and write nothing.
            export_to_chrome: Write a trace of each window.
            row_limit: The rows of each table. -1 is all.
            sort_by_key: The table's order, such as `cpu_time_total`.
            record_module_names: Put a range around each submodule, unless the model is compiled.
            table_kwargs: More arguments for the table.
            with_modules: Record the hierarchy of TorchScript modules.
            acc_events: A phase's table covers all its windows, and not only the last.
            export_to_flame_graph: Write each window's stacks to a `.stack` file.
            metric: What those stacks measure.
            profiler_kwargs: For `torch.profiler.profile`, such as `schedule`, `on_trace_ready`, `activities`.
        """
        options = dict(profiler_kwargs)
        switches = dict(
            record_shapes=record_shapes,
            profile_memory=profile_memory,
            with_stack=with_stack,
            with_flops=with_flops,
            with_modules=with_modules,
        )
        arguments.check_file_arguments(OWNER, dirpath, filename, use_gzip)
        arguments.require(
            OWNER,
            bool,
            "True or False",
            count_from_resume=count_from_resume,
            group_by_input_shapes=group_by_input_shapes,
            emit_nvtx=emit_nvtx,
            export_to_chrome=export_to_chrome,
            record_module_names=record_module_names,
            acc_events=acc_events,
            export_to_flame_graph=export_to_flame_graph,
            **switches,
        )
        arguments.require(OWNER, numbers.Integral, "a whole number", row_limit=row_limit)
        arguments.require(OWNER, (Mapping, type(None)), "a dict", table_kwargs=table_kwargs)
        super().__init__(dirpath=dirpath, filename=filename)
        counts = dict(wait=wait, warmup=warmup, active=active, repeat=repeat, skip_first=skip_first)
        self._schedule = _take_schedule(options, skip_first_wait=skip_first_wait, **counts)
        table = Table(group_by_input_shapes, row_limit, sort_by_key, dict(table_kwargs or {}))
        self._table = table if options.pop("enabled", True) and not emit_nvtx else None
        # As for PyTorchProfiler, on_trace_ready=None turns the files off.
        is_silent = emit_nvtx or options.get("on_trace_ready", True) is None
        handler = arguments.usable_handler(OWNER, options.pop("on_trace_ready", None))
        self._output_options: dict[str, Any] = {
            "use_gzip": use_gzip,
            "handler": None if is_silent else handler,
            "accumulates": acc_events and not emit_nvtx,
            "writes_traces": export_to_chrome and not is_silent,
            "stacks_metric": metric if export_to_flame_graph and not is_silent else None,
        }
        _take_older_arguments(options)
        if export_to_flame_graph:
            switches["with_stack"] = True
            # Without this, PyTorch keeps no stack for an operator.
            options.setdefault("experimental_config", torch._C._profiler._ExperimentalConfig(verbose=True))
        self._options = arguments.recorder_options(OWNER, {**switches, **options})
        self._emit_nvtx = emit_nvtx
        self._record_module_names = record_module_names
        self._count_from_resume = count_from_resume
        self._steps: dict[str, int] = {}
        self._recordings: Recordings | None = None
        self._is_in_call = False
        self._unscheduled: list[Recording] = []  # with no schedule, all of this call's, with a batch or not
        self._lightning_module: Any = None  # the trainer sets it

    @property
    def current_action(self) -> ProfilerAction:
        """What the schedule does with the batch that is running."""
        return ProfilerAction[self._actions.session.policy.action if self._actions else "NONE"]

    @property
    def profiler(self) -> torch.profiler.profile | None:
        """PyTorch's profile of the window that is under way, or else of the last."""
        if self._actions is None or self._recordings is None:
            return None
        recorder, last = self._actions.session.recorder, self._actions.session.output.last
        if recorder.is_engaged:
            return recorder.recording
        return last or (self._recordings.template() if self._is_in_call else None)

    @property
    def function_events(self) -> Any:
        """The events of the last window. With no schedule, those of the whole Trainer call."""
        if everything := self._everything_recorded():
            return events_of(everything)
        last = self._actions.session.output.last if self._actions else None
        return last.events() if last and not self._emit_nvtx else None

    def key_averages(self, phase: str | None = None, **options: Any) -> Any:
        """`torch.profiler.profile.key_averages` for the last window, or a phase's last, or None."""
        if self._actions is None or self._emit_nvtx:
            return None
        output = self._actions.session.output
        recording = output.last if phase is None else output.latest.get(phase)
        return recording.key_averages(**options) if recording else None

    def setup(self, stage: str, local_rank: int | None = None, log_dir: str | None = None) -> None:
        super().setup(stage, local_rank, log_dir)
        if self._lightning_module is not None:
            self._begin_call(self._lightning_module.trainer)

    # Manual optimization calls these two from inside a compiled step.
    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def start(self, action_name: str) -> None:
        if not self._is_in_call and self._begins_use_by_itself(action_name):
            self._begin_call(None)
        if self._actions is not None and (self._is_in_call or self._actions.has_trainer):
            self._actions.started(action_name, self._trainer if self._actions.has_trainer else None)

    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def stop(self, action_name: str) -> None:
        if self._actions is not None:
            self._actions.stopped(action_name)

    def summary(self) -> str:
        if self._actions is None:
            return ""
        session, sections = self._actions.session, {}
        if self._table is not None and (everything := self._everything_recorded()):
            sections["records"] = self._table.of(everything)
        elif self._table is not None:
            for recording in session.windows_of_call():
                earlier = " and earlier windows" if session.output.accumulates else ""
                if not recording.is_trace_only:
                    sections[f"records of {recording.window}{earlier}"] = self._table.of([recording])
        if session.output.written:
            sections["traces"] = "\n".join(session.output.written)
        return self._stats_to_str(sections) + "\n" if sections else ""

    def describe(self) -> None:
        """Lightning calls this at the end of each Trainer call that did not raise."""
        if self._actions is not None and (self._is_in_call or self._actions.has_trainer):
            self._actions.session.end_call()
            if not (self._actions.only_tuned or self._everything_recorded()):
                self._actions.session.explain_silence(self._stage_name() or "this profiler")
        try:
            super().describe()
        except Exception as error:  # each remote file system has errors of its own
            warn(f"{OWNER}: cannot write the report: {cause_of(error)}")

    def teardown(self, stage: str | None) -> None:
        if self._actions is not None and self._recordings is not None:
            self._actions.session.end_call()
            self._recordings.finish()
        self._is_in_call = False
        super().teardown(stage)

    def __del__(self) -> None:
        if self._actions is not None:
            self._actions.session.abort()

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the arguments and the counts of steps, and no part in the recording."""
        live = dict.fromkeys(
            ("_actions", "_recordings", "_lightning_module", "_output_file", "_write_stream")
        )
        return {**vars(self), **live, "_is_in_call": False, "_unscheduled": [], "_steps": self._step_counts()}

    def _schedule_under(self, trainer: Any) -> GivenSchedule:
        """Like `PyTorchProfiler`, it records all of a `fast_dev_run` too short for the default schedule."""
        is_short = 0 < getattr(trainer, "fast_dev_run", 0) < DEFAULT_CYCLE_LENGTH
        return GivenSchedule() if is_short and self._schedule.numbers == NUMBER_DEFAULTS else self._schedule

    def _open_session(self, schedule: GivenSchedule) -> Actions:
        if self._actions is not None:
            self._actions.session.abort()
        kind = NvtxRecording if self._emit_nvtx else Recording
        framework = json.dumps("pytorch-lightning")
        recordings = Recordings(self._options, not schedule.records_everything, kind, Framework=framework)
        self._recordings, unscheduled = recordings, self._unscheduled

        def make() -> Recording:
            recording = recordings.make()
            if schedule.records_everything:
                unscheduled.append(recording)
            return recording

        session = Session(OWNER, schedule, make, Output(**self._output_options), self._step_counts())
        return Actions(session, self._count_from_resume)

    def _begins_use_by_itself(self, action: str) -> bool:
        """A Trainer reports a few actions outside its calls too, and those must start no recording."""
        if is_trainers(action) or (self._trainer is not None and self._trainer.state.status == "running"):
            return False
        return self._lightning_module is None or self._schedule.records_everything

    def _begin_call(self, trainer: Any) -> None:
        schedule = self._schedule_under(trainer)
        # What the job profiled by itself just before a Trainer call goes into that call's table.
        if not self._is_in_call or (self._actions is not None and self._actions.has_trainer):
            self._unscheduled.clear()
        if self._actions is None or self._actions.session.stepper.schedule != schedule:
            self._actions = self._open_session(schedule)
        if trainer is not None and self._recordings is not None:
            self._recordings.template()
        self._is_in_call = True
        output, recorder = self._actions.session.output, self._actions.session.recorder
        output.folder = None if self.dirpath is None else str(self.dirpath)
        output.worker, output.rank = self.filename, current_rank() if trainer is None else trainer.global_rank
        stage = self._stage_name()
        output.report = f"{stage}-{self.filename}" if stage and self.filename else None
        if self._record_module_names and trainer is not None:
            model, graph_count = self._lightning_module, compiled_graph_count()
            recorder.while_recording = functools.partial(module_ranges, model, recorder, graph_count)
        self._actions.begin_call(None if trainer is None else stage)

    def _everything_recorded(self) -> list[Recording]:
        return [each for each in self._unscheduled if each.results is not None and not each.is_trace_only]

    def _stage_name(self) -> str | None:
        return None if self._stage is None else str(getattr(self._stage, "value", self._stage))

    def _prepare_filename(self, *values: Any, **named: Any) -> str:
        """Older releases leave a slash in the report's name."""
        return super()._prepare_filename(*values, **named).replace("/", "_")

    def _step_counts(self) -> dict[str, int]:
        return self._actions.session.steps() if self._actions else self._steps

    @property
    def _trainer(self) -> Any:
        try:
            return getattr(self._lightning_module, "_trainer", None)
        except ReferenceError:  # the trainer hands over a weak reference
            return None
