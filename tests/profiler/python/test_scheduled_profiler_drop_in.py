"""`ScheduledProfiler` with the arguments and the jobs of `PyTorchProfiler`."""

import copy
import inspect
import json
from pathlib import Path

import fsspec
import lightning.pytorch as pl
import pytest
import torch
from jobs import Model, batches_in, loader, only_trace, trainer
from lightning.pytorch.profilers import PyTorchProfiler
from lightning.pytorch.tuner import Tuner
from lightning.pytorch.utilities.exceptions import MisconfigurationException
from loops import batch, batches_in_table
from profsim import ProfsimWarning
from profsim.lightning import ScheduledProfiler
from torch.profiler import ProfilerActivity, schedule, tensorboard_trace_handler
from torch.utils.data import DataLoader

pytestmark = pytest.mark.filterwarnings("error::profsim.ProfsimWarning")


def names_in(trace):
    return [event["name"] for event in trace["traceEvents"]]


def defaults_of(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


def test_it_takes_every_argument_of_lightnings_and_of_pytorchs():
    older = dict(export_to_flame_graph=False, metric="self_cpu_time_total", use_cpu=True, use_cuda=False)
    arguments = {**defaults_of(PyTorchProfiler), **defaults_of(torch.profiler.profile), **older}
    profiler = ScheduledProfiler(**arguments)
    trainer(profiler).fit(Model(), loader(3))
    assert batches_in_table(profiler.key_averages()) == ["train:0", "train:1", "train:2"]  # schedule=None
    assert batches_in(".") == []  # on_trace_ready=None


@pytest.mark.parametrize("kind", [PyTorchProfiler, ScheduledProfiler])
@pytest.mark.parametrize("arguments", [{"sort_by_key": "speed"}, {"schedule": 3}, {"schedule": lambda _: 3}])
def test_it_refuses_what_lightnings_does_with_the_same_exception(kind, arguments):
    with pytest.raises(MisconfigurationException):
        kind(**arguments)


def test_pytorchs_schedule_and_handler():
    steps = []

    def handler(profile):
        steps.append(profile.step_num)
        tensorboard_trace_handler("tb")(profile)

    numbers = schedule(wait=2, warmup=1, active=2, repeat=2)
    profiler = ScheduledProfiler(
        "traces", schedule=numbers, on_trace_ready=handler, activities=[ProfilerActivity.CPU]
    )
    trainer(profiler).fit(Model(), loader(12))
    assert (batches_in("tb"), batches_in(), steps) == (["train:3-4", "train:8-9"], [], [5, 10])


@pytest.mark.parametrize("acc_events", [False, True])
def test_the_report_has_a_table_for_each_phase(acc_events):
    options = dict(group_by_input_shapes=True, record_shapes=True, row_limit=-1, sort_by_key="count")
    profiler = ScheduledProfiler(
        "out", "run", active=1, repeat=2, export_to_chrome=False, acc_events=acc_events,
        table_kwargs={"header": "MINE"}, **options,
    )  # fmt: skip
    trainer(profiler).fit(Model(), loader(6), loader(6))
    (report,) = Path("out").iterdir()
    _, train, val = report.read_text().split("Profile stats for: ")
    assert train.startswith("records of train step 5") and val.startswith("records of val step 5")
    assert all(part in train for part in ("MINE", "Input Shapes", "aten::addmm", "batch/train:5"))
    assert "batch/val:5" in val and "batch/train" not in val
    assert ("batch/train:2" in train) == ("batch/val:2" in val) == acc_events
    assert "batch/train:5" in [event.key for event in profiler.key_averages("train")]


def test_stacks_for_a_flame_graph():
    trainer(ScheduledProfiler("traces", active=1, export_to_flame_graph=True)).fit(Model(), loader(3))
    assert "training_step" in next(Path("traces").glob("*.train-2.stack")).read_text()


MODULE_RANGE = "[pl][module]torch.nn.modules.linear.Linear: layer"


def with_compiled_layer():
    model = Model()
    model.layer.forward = torch.compile(model.layer.forward, backend="eager")
    return model


@pytest.mark.parametrize(
    ("make_model", "options", "count"),
    [
        (Model, {}, 3),
        (Model, {"record_module_names": False}, 0),
        (lambda: torch.compile(Model(), backend="eager"), {}, 0),
        (with_compiled_layer, {}, 0),
    ],
)
def test_modules_have_ranges_unless_they_are_compiled(make_model, options, count):
    trainer(ScheduledProfiler("traces", **options)).fit(make_model(), loader(6))
    assert names_in(only_trace()).count(MODULE_RANGE) == count
    assert not torch.nn.modules.module._global_forward_hooks


def test_a_model_that_is_copied_in_a_window_takes_no_hook_along():
    layers = []
    model = Model(lambda _: layers.append(copy.deepcopy(model.layer)))
    trainer(ScheduledProfiler("traces")).fit(model, loader(6))
    assert not any(layer._forward_hooks for layer in layers)


def test_nvtx_ranges_keep_to_the_window(monkeypatch):
    calls = []
    monkeypatch.setattr("torch.cuda.profiler.start", lambda: calls.append("start"))
    monkeypatch.setattr("torch.cuda.profiler.stop", lambda: calls.append("stop"))
    for method in ("__enter__", "__exit__"):  # a CPU build has no NVTX
        monkeypatch.setattr(
            torch.autograd.profiler.emit_nvtx, method, lambda *_, name=method: calls.append(name)
        )
    trainer(ScheduledProfiler("traces", active=1, emit_nvtx=True)).fit(Model(calls.append), loader(4))
    assert calls == ["train:0", "train:1", "start", "__enter__", "train:2", "__exit__", "stop", "train:3"]
    assert batches_in() == []


class Tunable(Model):
    lr, batch_size = 0.01, 1

    def train_dataloader(self):
        return DataLoader(torch.ones(64, 2), batch_size=self.batch_size)

    def val_dataloader(self):
        return loader(1)

    def on_train_start(self):
        self.counts.clear()


@pytest.mark.parametrize(
    "tune",
    [
        lambda job, model: Tuner(job).lr_find(model, num_training=8),
        lambda job, model: Tuner(job).scale_batch_size(model, max_trials=2),
        lambda job, model: job.callbacks.append(pl.callbacks.LearningRateFinder(num_training_steps=8)),
        lambda job, model: job.callbacks.append(pl.callbacks.BatchSizeFinder(max_trials=2)),
    ],
)
def test_tuning_does_not_use_up_the_window(tune):
    job, model = trainer(ScheduledProfiler("traces")), Tunable()
    tune(job, model)
    assert batches_in() == []
    job.fit(model)
    assert batches_in() == ["train:2-4"]


def test_a_resumed_run_counts_from_there_or_warns_at_the_start():
    first = trainer(None)
    first.fit(Model(), loader(8), loader(6))
    first.save_checkpoint("saved.ckpt")
    with pytest.warns(ProfsimWarning) as caught:

        def is_warned(_):
            assert any("resumes at step 8" in str(each.message) for each in caught)

        trainer(ScheduledProfiler("traces"), max_epochs=2).fit(
            Model(is_warned), loader(8), ckpt_path="saved.ckpt"
        )
    profiler = ScheduledProfiler("traces", count_from_resume=True)
    trainer(profiler, max_epochs=2).fit(Model(), loader(8), loader(6), ckpt_path="saved.ckpt")
    assert batches_in() == ["train:2-4", "val:2-4"]


def test_it_notices_another_profiler_that_is_only_warming_up():
    with torch.profiler.profile(schedule=schedule(wait=0, warmup=1, active=1)) as other:
        with pytest.warns(ProfsimWarning, match="another PyTorch profiler is warming up"):
            trainer(ScheduledProfiler("traces")).fit(Model(), loader(6))
        other.step()
        Model().mark("mine")
    other.export_chrome_trace("other.json")
    assert batches_in(".") == ["mine:0"]


@pytest.mark.parametrize("folder", ["memory://odd/lr[1]", "lr[1]"])
def test_a_name_with_brackets_keeps_its_trace_which_holds_that_name(folder):
    trainer(ScheduledProfiler(folder, "run[a]")).fit(Model(), loader(6))
    files, inner = fsspec.core.url_to_fs(folder)
    (path,) = (each for each in files.ls(inner, detail=False) if not each.endswith(".txt"))
    assert json.loads(files.cat_file(path))["traceName"] == f"{folder}/{Path(path).name}"


def names_of(events):
    return {event.name for event in events}


def test_the_inner_profile_takes_metadata_in_any_batch():
    profiler = ScheduledProfiler("traces")
    trainer(profiler).fit(Model(lambda name: profiler.profiler.add_metadata("last", name)), loader(8))
    assert only_trace()["last"] == "train:4"


def test_the_inner_profile_cannot_be_driven_by_hand():
    profiler = ScheduledProfiler("traces")
    with pytest.warns(ProfsimWarning, match="the trainer drives this profile"):
        trainer(profiler).fit(Model(lambda _: profiler.profiler.stop()), loader(8))
    assert batches_in() == ["train:2-4"]


@pytest.mark.parametrize("validation", [None, loader(2)])
def test_with_no_schedule_the_table_has_what_ran_outside_batches_too(validation):
    hooks = ("setup", "on_fit_start", "on_train_start", "on_train_epoch_start", "on_train_end")

    def profiled(hook):
        def run_hook(model, *_, **__):
            with model.trainer.profiler.profile(f"my {hook}"):
                torch.ones(1)

        return run_hook

    profiler = ScheduledProfiler("traces", schedule=None, row_limit=-1)
    with profiler.profile("my loading"):
        model = type("Hooked", (Model,), {hook: profiled(hook) for hook in hooks})()
    trainer(profiler, max_epochs=2).fit(model, loader(2), validation)
    names = names_of(profiler.function_events)
    assert {f"[pl][profile]my {hook}" for hook in (*hooks, "loading")} <= names
    assert {f"batch/train:{index}" for index in range(4)} | {MODULE_RANGE} <= names
    assert not any(name.startswith(("ProfilerStep", "batch/sanity")) for name in names)
    assert all(part in profiler.summary() for part in ("my setup", "batch/train:0", "batch/train:3"))
    split = ["train:0-1", "val:0-1", "train:2-3", "val:2-3"] if validation else ["train:0-3"]
    assert [batches.rstrip("*") for batches in batches_in()] == split


def test_with_no_schedule_only_the_jobs_own_actions_are_recorded_after_a_call():
    job = trainer(ScheduledProfiler("traces", schedule=None))
    job.fit(Model(), loader(2))
    job.save_checkpoint("saved.ckpt")
    assert not torch._C._autograd._profiler_enabled()
    with job.profiler.profile("later"):
        torch.empty(1)
    job.profiler.describe()
    assert names_of(job.profiler.function_events) == {"[pl][profile]later", "aten::empty"}


def test_a_report_in_mid_call_costs_no_later_window():
    class Reporting(Model):
        def on_train_epoch_end(self):
            self.trainer.profiler.describe()

    trainer(ScheduledProfiler("traces", repeat=2), max_epochs=2).fit(Reporting(), loader(5))
    assert batches_in() == ["train:2-4", "train:7-9"]


@pytest.mark.parametrize("kind", [PyTorchProfiler, ScheduledProfiler])
def test_it_profiles_blocks_without_a_trainer(kind):
    profiler = kind("out", "report", schedule=None)
    with profiler.profile("outer"), profiler.profile("inner"):
        torch.empty(1)
    profiler.describe()
    assert names_of(profiler.function_events) == {"[pl][profile]outer", "[pl][profile]inner", "aten::empty"}
    assert "[pl][profile]inner" in Path("out/report.txt").read_text()


def test_without_a_trainer_an_action_named_for_a_step_function_is_a_batch():
    profiler = ScheduledProfiler("traces")
    for index in range(6):
        with profiler.profile("training_step"):
            batch(index)
    profiler.describe()
    assert batches_in() == ["train:2-4"]


def test_without_a_trainer_or_a_batch_a_schedule_says_that_it_recorded_nothing():
    profiler = ScheduledProfiler("traces")
    with profiler.profile("block"):
        torch.ones(1)
    with pytest.warns(ProfsimWarning, match="no batch ran"):
        profiler.describe()


@pytest.mark.parametrize(
    ("batch_count", "options", "traces"),
    [
        (True, {}, ["train:0", "val:0"]),
        (4, {}, ["train:0-3", "val:0-3"]),
        (5, {}, ["train:2-4", "val:2-4"]),
        (4, {"active": 1}, ["train:2", "val:2"]),
    ],
)
def test_a_fast_dev_run_that_is_too_short_for_the_defaults_is_recorded_whole(batch_count, options, traces):
    job = trainer(ScheduledProfiler("traces", **options), fast_dev_run=batch_count)
    job.fit(Model(), loader(9), loader(9))
    assert batches_in() == traces


def test_a_traces_name_holds_that_of_its_report():
    trainer(ScheduledProfiler("traces", "perf")).fit(Model(), loader(6))
    report, trace = sorted(path.name for path in Path("traces").glob("*fit-perf*"))
    assert report == "fit-perf.txt" and trace.startswith("perf.rank0.")


@pytest.mark.skipif(
    not hasattr(torch.profiler.ExecutionTraceObserver, "build_execution_trace_obs_from_env"),
    reason="this PyTorch does not read the variable",
)
def test_an_execution_trace_from_the_environment(monkeypatch):
    monkeypatch.setenv("ENABLE_PYTORCH_EXECUTION_TRACE", "1")
    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    trainer(ScheduledProfiler("traces", active=1, repeat=2)).fit(Model(), loader(6))
    (path,) = Path().glob("*.et.json")
    names = {node["name"] for node in json.loads(path.read_text())["nodes"]}
    assert {name for name in names if name.startswith("batch/")} == {"batch/train:2", "batch/train:5"}
