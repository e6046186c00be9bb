"""Real recordings, with the events that Kineto adds on a GPU, shaped as in traces from CUDA and ROCm."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
import torch
from loops import window
from profsim import ProfsimWarning
from profsim.torch import DeviceType, profile, record_function

pytestmark = pytest.mark.filterwarnings(
    "error::profsim.ProfsimWarning", "ignore:Profiler won't be using warmup"
)

CPU, GPU = DeviceType.CPU, DeviceType.CUDA
GEMM = "void cutlass::Kernel2<cutlass_80_simt_sgemm_128x64_8x5_nn_align1>(Params)"
OVERHEAD = ["Activity Buffer Request", "Buffer Flush", "Command Buffer Full", "Driver Compiler"]
OVERHEAD += ["Instrumentation", "Lazy Function Loading", "Resource", "Unknown", "Unrecognized"]
QUERIES = ["cudaDeviceSynchronize", "cudaEventQuery", "cudaStreamIsCapturing", "hipDeviceSynchronize"]
LAUNCHES = ["cudaLaunchKernel", "cudaLaunchKernelExC", "cuLaunchKernelEx", "cudaGraphLaunch"]
LAUNCHES += ["cudaMemcpyAsync", "cudaMemsetAsync", "hipExtModuleLaunchKernel", "hipMemcpyWithStream"]
VALUES = torch.ones(2)


@dataclass
class Event:
    text: str
    device: DeviceType
    start: int
    duration: int = 1

    def name(self):
        return self.text

    def device_type(self):
        return self.device

    def start_ns(self):
        return self.start

    def duration_ns(self):
        return self.duration

    def is_user_annotation(self):
        return self.text.startswith("ProfilerStep#")


class Results:
    """Each operator launches a kernel. A range named `on the host: NAME` stands for a bare event."""

    def __init__(self, real, lag_ns):
        self.real, self.lag_ns = real, lag_ns

    def __getattr__(self, name):
        return getattr(self.real, name)

    def events(self):
        events = []
        for event in self.real.events():
            place, _, name = event.name().partition(": ")
            start = event.start_ns()
            if place in ("on the host", "on the device"):
                events.append(Event(name, CPU if place == "on the host" else GPU, start))
                continue
            events.append(event)
            if event.name() == "aten::mul_":
                events.append(Event("cudaLaunchKernel", CPU, start + 1))
            elif event.name() == "aten::_local_scalar_dense":
                events += [
                    Event(call, CPU, start + 1) for call in ("cudaMemcpyAsync", "cudaStreamSynchronize")
                ]
        calls = [event.start for event in events if isinstance(event, Event) and event.text in LAUNCHES]
        on_device = [Event(GEMM, GPU, start + self.lag_ns) for start in calls]
        for label in (event for event in events if event.name().startswith("ProfilerStep#")):
            if launched := [start for start in calls if label.start_ns() <= start <= label.end_ns()]:
                on_device.append(Event(label.name(), GPU, min(launched) + self.lag_ns))
        end = max(event.start_ns() + event.duration_ns() for event in events)
        closing = [Event("cudaDeviceSynchronize", CPU, end), Event("Context Sync", GPU, end + self.lag_ns)]
        return sorted(events + on_device + closing, key=lambda event: event.start_ns())


# A step's first kernel began 267 us after the step in one public trace, and 90 ms after it in another.
@pytest.fixture(autouse=True, params=[5_000, 267_000, 90_000_000])
def gpu(request, monkeypatch):
    def leave(self, *error, leave=torch.autograd.profiler.profile.__exit__):
        leave(self, *error)
        self.kineto_results = Results(self.kineto_results, request.param)

    monkeypatch.setattr(torch.autograd.profiler.profile, "__exit__", leave)


def kernel():
    VALUES.mul_(VALUES)


def bare(name, place="host"):
    with record_function(f"on the {place}: {name}"):
        pass


def windows():
    facts = [json.loads(path.read_text())["profsim"] for path in sorted(Path("traces").glob("*.json"))]
    return [(each["steps"], each["partial"]) for each in facts]


def test_a_block_of_one_kernel():
    with profile(dirpath="traces"):
        kernel()
    assert windows() == [([0], False)]


def test_steps_with_no_schedule():
    with profile(dirpath="traces") as prof:
        for _ in range(6):
            kernel()
            prof.step()
    assert windows() == [([0, 1, 2, 3, 4, 5], False)]


def test_a_break_before_the_last_step():
    with window(active=3) as prof:
        for _ in range(4):
            kernel()
            prof.step()
        kernel()
    assert windows() == [([2, 3, 4], False)]


def test_what_the_runtime_does_after_the_last_step_opens_no_window():
    loss = VALUES[0]
    with window(wait=0, warmup=0, active=1, repeat=0) as prof:
        kernel()
        prof.step()
        loss.item()
        for name in (*OVERHEAD, *QUERIES):
            bare(name)
    assert windows() == [([0], False)]


def test_work_that_no_operator_launched_is_kept():
    works = [lambda name=name: bare(name) for name in LAUNCHES] + [lambda: bare(GEMM, "device")]
    with window(wait=0, warmup=0, active=1, repeat=0) as prof:
        for work in works:
            work()
            prof.step()
        bare("cudaGraphLaunch")
    assert windows() == [([step], False) for step in range(len(works) + 1)]


@pytest.mark.parametrize("name", ["Resource", "cudaGraphReplay", "layer(3): forward"])
def test_a_range_of_the_jobs_is_work_whatever_its_name(name):
    with profile(dirpath="traces"), record_function(name):
        pass
    assert windows() == [([0], False)]


def test_a_wait_alone_is_no_window():
    with pytest.warns(ProfsimWarning, match="nothing was recorded"), profile(dirpath="traces"):
        bare("cudaDeviceSynchronize")
    assert windows() == []
