"""What a CUDA build does around the recorder, with a stand-in for each call that needs a GPU."""

import gzip
from pathlib import Path

import pytest
import torch
from jobs import Model, batches_in, loader, trainer
from loops import batch, run, traces_in, window
from profsim import ProfsimWarning
from profsim.lightning import ScheduledProfiler
from profsim.torch import ProfilerAction, ProfilerActivity
from torch._C._profiler import _ExperimentalConfig

pytestmark = pytest.mark.filterwarnings("error::profsim.ProfsimWarning", "ignore:CUDA is not available")

WITH_CUDA = {"activities": [ProfilerActivity.CPU, ProfilerActivity.CUDA]}


@pytest.fixture
def device(monkeypatch):
    """Makes PyTorch take its CPU for a CUDA device. Each wait for it is noted, or raises `device.fault`."""

    class Device:
        log, fault = [], None

    def synchronize(index=None):
        if Device.fault:
            raise Device.fault
        state = "recording" if torch._C._autograd._profiler_enabled() else "waited"
        Device.log.append(state if index is None else f"{state} {index}")

    def prepare_trace(profile, prepare=torch.profiler.profile.prepare_trace):
        prepare(profile)
        profile.profiler.use_device = "cuda"

    monkeypatch.setattr("torch.cuda.synchronize", synchronize)
    monkeypatch.setattr(torch.profiler.profile, "prepare_trace", prepare_trace)
    return Device


def test_it_waits_for_the_device_before_a_window_opens(device):
    trainer(ScheduledProfiler("traces", active=1)).fit(Model(device.log.append), loader(3))
    assert device.log == ["train:0", "train:1", "waited", "train:2", "recording"]


def test_it_waits_for_every_gpu_in_use_and_for_no_other(device, monkeypatch):
    for name, answer in {"is_initialized": True, "device_count": 4, "current_device": 0}.items():
        monkeypatch.setattr(torch.cuda, name, lambda answer=answer: answer)
    monkeypatch.setattr(torch._C, "_cuda_hasPrimaryContext", lambda index: index in (0, 2), raising=False)
    with window() as prof:
        run(prof, 4)
    assert device.log == ["waited", "waited 2", "recording 2", "recording"]


def test_after_a_devices_fault_the_trace_is_delivered_and_the_recorder_is_off(device):
    def on_batch(name):
        if name == "train:3":
            device.fault = RuntimeError("CUDA error: device-side assert triggered")
            raise device.fault

    with (
        pytest.raises(RuntimeError, match="CUDA error"),
        pytest.warns(ProfsimWarning, match="device-side assert"),
    ):
        trainer(ScheduledProfiler("traces")).fit(Model(on_batch), loader(6))
    assert batches_in() == ["train:2-3*"]


@pytest.fixture
def buffers(monkeypatch):
    """Kineto's flag, which `buffers.fill()` sets, and preparing clears."""

    class Buffers:
        are_full = False

        def fill(self):
            self.are_full = True

    def prepare_trace(profile, prepare=torch.profiler.profile.prepare_trace):
        flag.are_full = False
        prepare(profile)

    flag = Buffers()
    monkeypatch.setattr(torch.autograd, "_is_kineto_stopped", lambda: flag.are_full, raising=False)
    monkeypatch.setattr(torch.profiler.profile, "prepare_trace", prepare_trace)
    return flag


@pytest.mark.parametrize(("full_at", "first"), [(3, "train:2-3 [2, 3]*"), (5, "train:2-5 [2, 3, 4, 5]*")])
def test_full_buffers_end_the_window_as_partial_and_the_next_is_whole(buffers, full_at, first):
    actions = []
    with (
        pytest.warns(ProfsimWarning, match=f"buffers filled up in step {full_at}"),
        window(active=4, repeat=2, **WITH_CUDA) as prof,
    ):
        for index in range(12):
            actions.append(prof.current_action)
            if index == full_at:
                buffers.fill()
            run(prof, 1, index)
    assert traces_in() == [first, "train:8-11 [8, 9, 10, 11]"]
    assert actions.count(ProfilerAction.DEVICE_STOPPED) == 5 - full_at


def test_so_they_do_under_a_trainer(buffers):
    model = Model(lambda name: name == "train:3" and buffers.fill())
    with pytest.warns(ProfsimWarning, match="buffers filled up in step 3"):
        trainer(ScheduledProfiler("traces", **WITH_CUDA)).fit(model, loader(6))
    assert batches_in() == ["train:2-3*"]


def test_buffers_that_the_warm_up_filled_cost_no_step(buffers):
    with window(**WITH_CUDA) as prof:
        run(prof, 1)
        buffers.fill()
        run(prof, 4, first=1)
    assert traces_in() == ["train:2-3 [2, 3]"]


def test_the_flag_means_nothing_without_a_device(buffers):
    with window() as prof:
        run(prof, 2)
        buffers.fill()
        run(prof, 2, first=2)
    assert traces_in() == ["train:2-3 [2, 3]"]


def test_making_a_trainers_profiler_asks_nothing_of_the_driver(monkeypatch):
    kinds = [ScheduledProfiler, pytest.importorskip("profsim.transformers").ProfilerCallback]
    for query in ("autograd._supported_activities", "autograd.profiler._supported_activities"):
        monkeypatch.setattr(f"torch.{query}", pytest.fail)
    for query in ("is_available", "device_count"):
        monkeypatch.setattr(f"torch.cuda.{query}", pytest.fail)
    for kind in kinds:
        assert kind().current_action == kind(record_shapes=True, **WITH_CUDA).current_action


@pytest.fixture
def monitor(monkeypatch):
    """Options for the cupti_monitor back end, whose observer writes NAME.gz, and only once it is joined."""

    class Observer:
        available = True

        def open_window(self):
            self.export = None

        def close_window(self):
            return 0

        def push_annotation(self, name):
            return None

        def set_export(self, _, source, target):
            self.export = Path(source), Path(target.removesuffix(".gz") + ".gz")

        def join(self):
            source, target = self.export
            target.write_bytes(gzip.compress(source.read_bytes()))
            source.unlink()

    def prepare_trace(profile, prepare=torch.profiler.profile.prepare_trace):
        profile._use_cupti_monitor = False
        prepare(profile)
        profile._use_cupti_monitor, profile._cupti_profiler_observer = True, Observer()

    def options(is_async):
        text = f'{{"backend": "cupti_monitor", "cupti_monitor_async_export": {str(is_async).lower()}}}'
        return {"experimental_config": _ExperimentalConfig(custom_profiler_config=text)}

    if not hasattr(torch.profiler.profile, "wait_for_exports"):
        pytest.skip("this PyTorch has no cupti_monitor back end")
    monkeypatch.setattr(torch.profiler.profile, "prepare_trace", prepare_trace)
    return options


@pytest.mark.parametrize("is_async", [False, True])
def test_the_monitors_windows_get_files_of_their_own(monitor, is_async):
    with window(repeat=2, **monitor(is_async)) as prof:
        run(prof, 8)
    assert traces_in() == ["train:2-3 [2, 3]", "train:6-7 [6, 7]"]


@pytest.mark.parametrize("is_async", [False, True])
def test_the_monitors_exports_from_a_handler_can_be_waited_for(monitor, is_async):
    def handler(done):
        done.export_chrome_trace(f"traces/{done.step_num}.json")

    with window(repeat=2, on_trace_ready=handler, **monitor(is_async)) as prof:
        run(prof, 8)
        batch(8)
    prof.wait_for_exports()
    assert sorted(path.name for path in Path("traces").iterdir()) == ["4.json.gz", "8.json.gz"]
    assert traces_in() == ["train:2-3 [2, 3]", "train:6-7 [6, 7]"]
