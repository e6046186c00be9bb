"""Each job runs under PyTorch's profile and under the safe one, and must see the same of both."""

import gzip
import inspect
import json
import os
import tempfile
from pathlib import Path

import profsim.torch
import pytest
import torch
from jobs import Model, loader, trainer
from lightning.pytorch.profilers import PyTorchProfiler
from loops import batch, batches_in_table, run
from profsim import ProfsimWarning
from torch._C._profiler import _ExperimentalConfig
from torch.autograd.profiler import KinetoStepTracker
from torch.profiler import ProfilerActivity, record_function, schedule, tensorboard_trace_handler

pytestmark = pytest.mark.filterwarnings(
    "error::profsim.ProfsimWarning", "ignore:Profiler won't be using warmup"
)


@pytest.fixture(params=[torch.profiler, profsim.torch], ids=["pytorch", "profsim"])
def module(request):
    return request.param


@pytest.fixture
def profile(module):
    return module.profile


def ranges_in(path):
    events = json.loads(Path(path).read_text())["traceEvents"]
    return sorted(event["name"] for event in events if event.get("cat") == "user_annotation")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"post_processing_timeout_s": -1.0}, ValueError),
        ({"activities": [{ProfilerActivity.CPU: ["NOPE"]}]}, RuntimeError),
        ({"activities": [ProfilerActivity.CPU] * 2}, ValueError),
        ({"activities": []}, AssertionError),
        ({"with_stack": "yes"}, TypeError),
        ({"custom_trace_id_callback": "id"}, TypeError),
    ],
)
def test_a_bad_argument_is_refused_before_the_first_batch(profile, options, error):
    with pytest.raises(error), profile(**options):
        pytest.fail("it began")


def test_the_environment_can_ask_for_an_execution_trace(profile, monkeypatch):
    monkeypatch.setenv("ENABLE_PYTORCH_EXECUTION_TRACE", "1")
    monkeypatch.setattr(tempfile, "tempdir", os.getcwd())
    with profile(schedule=schedule(wait=1, warmup=1, active=1, repeat=2)) as prof:
        run(prof, 7)
    (path,) = Path().glob("*.et.json")
    names = {node["name"] for node in json.loads(path.read_text())["nodes"]}
    assert {name for name in names if name.startswith("batch/")} == {"batch/train:2", "batch/train:5"}


def test_an_export_may_follow_a_change_of_directory(profile, monkeypatch):
    with profile() as prof:
        batch(0)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    prof.export_chrome_trace("trace.json")
    assert "batch/train:0" in ranges_in("trace.json")


def test_each_step_is_counted_for_the_daemon(profile, monkeypatch):
    before = KinetoStepTracker.current_step()
    with profile(schedule=schedule(wait=3, warmup=1, active=1)) as prof, monkeypatch.context() as patch:
        patch.setattr("os.environ", {**os.environ, "KINETO_USE_DAEMON": "1"})  # for Python alone
        run(prof, 12)
    assert KinetoStepTracker.current_step() == before + 12


def test_a_subclass_sees_the_recorders_calls(profile):
    calls = []

    class Noting(profile):
        def prepare_trace(self):
            super().prepare_trace()
            calls.append(("prepare", self.profiler.kineto_results))

        def start_trace(self):
            calls.append("start")
            super().start_trace()

        def stop_trace(self):
            super().stop_trace()
            calls.append("stop")

    with Noting(schedule=schedule(wait=1, warmup=1, active=1, repeat=2)) as prof:
        run(prof, 6)
    assert calls == [("prepare", None), "start", "stop"] * 2


def test_a_job_may_make_those_calls_itself(profile):
    prof = profile(on_trace_ready=pytest.fail)
    for first in (0, 10):
        prof.prepare_trace()
        batch(first)
        prof.start_trace()
        batch(first + 1)
        prof.stop_trace()
        prof.export_chrome_trace(f"{first}.json")
        assert batches_in_table(prof.key_averages()) == [f"train:{first + 1}"]
    assert sorted(os.listdir()) == ["0.json", "10.json"]


def test_out_of_order_they_do_nothing():
    prof = profsim.torch.profile()
    with pytest.warns(ProfsimWarning, match=r"start_trace\(\) does nothing, since prepare_trace"):
        prof.start_trace()
    with prof, pytest.warns(ProfsimWarning, match=r"stop_trace\(\) does nothing between start"):
        prof.stop_trace()
        batch(0)
    assert batches_in_table(prof.key_averages()) == ["train:0"]


@pytest.mark.parametrize("has_handler", [False, True])
def test_the_exporter_in_python_gets_the_metadata(profile, has_handler):
    handler = tensorboard_trace_handler("out", use_python_export=True)
    with profile(on_trace_ready=handler if has_handler else None) as prof:
        batch(0)
        prof.add_metadata("commit", "abc")
    if not has_handler:
        handler(prof)
    (path,) = Path("out").iterdir()
    assert json.loads(path.read_text())["commit"] == "abc"


def test_the_names_that_are_not_in_all_are_there_too(module):
    assert [name for name in dir(torch.profiler) if not hasattr(module, name)] in ([], ["__path__"])
    assert module.itt is torch.profiler.itt
    assert not hasattr(module, "no_such_name")


@pytest.mark.parametrize("steps", [False, True])
def test_the_jobs_own_step_labels_keep_their_names(profile, steps):
    with profile() as prof:
        for index in range(1, 4):
            with record_function(f"ProfilerStep#{index}"):
                torch.ones(1)
            if steps:
                prof.step()
    prof.export_chrome_trace("trace.json")
    own = {"ProfilerStep#1", "ProfilerStep#2", "ProfilerStep#3"}
    assert set(ranges_in("trace.json")) - {"ProfilerStep#0"} == own
    assert {event.key: event.count for event in prof.key_averages()}["ProfilerStep*"] == 3


@pytest.mark.parametrize("with_stack", [False, True])
def test_with_no_schedule_no_label_is_in_the_table_or_the_tree(profile, with_stack):
    with profile(with_stack=with_stack) as prof:
        for _ in range(2):
            torch.empty(1)
            prof.step()
    assert [event.key for event in prof.key_averages() if event.key.startswith(("Profiler", "aten"))] == [
        "aten::empty"
    ]
    nodes = prof.profiler.kineto_results.experimental_event_tree()
    for node in nodes:
        assert not node.name.startswith("ProfilerStep") and all(
            child.parent == node for child in node.children
        )
        nodes += node.children
    assert [node.name for node in nodes].count("aten::empty") == 2


def test_memory_that_is_freed_outside_any_operator_is_seen(profile):
    with profile(profile_memory=True):
        tensor = torch.ones(256)
    with profile(profile_memory=True) as prof:
        del tensor
    assert {event.key: event.cpu_memory_usage for event in prof.key_averages()} == {"[memory]": -1024}


def test_steps_of_plain_python_are_kept_with_stacks(profile):
    def tokenize():
        return ["a", "b"]

    with profile(schedule=schedule(wait=0, warmup=1, active=2, repeat=1), with_stack=True) as prof:
        for _ in range(4):
            tokenize()
            prof.step()
    prof.export_chrome_trace("trace.json")
    assert Path("trace.json").read_text().count(": tokenize") == 2


def test_it_can_be_put_into_torch_to_reach_a_librarys_profiler(profile, monkeypatch):
    original = torch.profiler.profile
    monkeypatch.setattr(torch.profiler, "profile", profile)
    profiler = PyTorchProfiler("traces", record_shapes=True)
    trainer(profiler).fit(Model(), loader(8))
    (path,) = Path("traces").iterdir()
    assert json.loads(path.read_text())["record_shapes"] == 1
    assert set(inspect.signature(original).parameters) <= set(inspect.signature(profile).parameters)


def test_trace_only_goes_with_acc_events(profile):
    with profile(
        schedule=schedule(wait=0, warmup=1, active=1),
        experimental_config=_ExperimentalConfig(trace_only=True),
        acc_events=True,
        on_trace_ready=lambda done: done.export_chrome_trace(f"{done.step_num}.json"),
    ) as prof:
        run(prof, 6)
    assert sorted(os.listdir()) == ["2.json", "4.json", "6.json"]


def test_each_window_has_its_own_trace_id_as_it_runs(profile):
    ids, seen = iter("abc"), []
    with profile(schedule=schedule(wait=0, warmup=0, active=1, repeat=2)) as prof:
        prof.set_custom_trace_id_callback(lambda: next(ids))
        run(prof, 1)
        seen.append(prof.get_trace_id())
        batch(1)
    assert seen == ["a"]


def test_an_empty_block_with_no_schedule_is_not_blamed_on_one():
    with pytest.warns(ProfsimWarning, match="nothing was recorded: no PyTorch operator ran"):
        profsim.torch.profile().__enter__().stop()


def test_options_may_be_assigned_after_it_is_made(profile):
    prof = profile(schedule=schedule(wait=0, warmup=1, active=1, repeat=2))
    prof.acc_events = prof.record_shapes = True
    with prof:
        run(prof, 4)
    assert batches_in_table(prof.key_averages()) == ["train:1", "train:3"]
    assert any(event.input_shapes for event in prof.events())


def test_an_open_temporary_file_gets_the_export(profile):
    with profile() as prof:
        batch(0)
    with tempfile.NamedTemporaryFile(suffix=".json.gz", dir=".") as file:
        prof.export_chrome_trace(file.name)
        assert b"batch/train:0" in gzip.decompress(file.read())
