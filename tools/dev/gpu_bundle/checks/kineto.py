"""What PyTorch does only with a driver: filling its buffers, starting CUDA, and its second back end."""

from __future__ import annotations

import gzip
import importlib
import json
import multiprocessing
import os
import warnings
from importlib.util import find_spec
from pathlib import Path

import profsim.torch
import torch
from training import CannotRunError, make_batch_runner, require_gpu

MOST_LAUNCHES = 500_000


def full_buffers(device: str, folder: Path) -> None:
    require_gpu(device)
    if not hasattr(torch.autograd, "_is_kineto_stopped"):
        raise CannotRunError("this PyTorch does not tell when its buffers are full")
    folder.mkdir(parents=True)
    (folder / "kineto.conf").write_text("ACTIVITIES_MAX_GPU_BUFFER_SIZE_MB=1\n")
    os.environ["KINETO_CONFIG"] = str(folder / "kineto.conf")
    values = torch.ones(1, device=device)
    activities = [torch.profiler.ProfilerActivity.CUDA]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with profsim.torch.profile(dirpath=folder, activities=activities, use_gzip=True) as profiler:
            for _ in range(MOST_LAUNCHES):
                values.add_(1)
                if torch.autograd._is_kineto_stopped():
                    break
            else:
                raise CannotRunError(f"{MOST_LAUNCHES:,} launches did not fill the buffers")
            profiler.step()
            values.add_(1)
    (path,) = folder.glob("*.json.gz")
    facts = json.loads(gzip.decompress(path.read_bytes()))["profsim"]
    path.unlink()  # it is too large for the archive
    assert (facts["steps"], facts["partial"]) == ([0], True), facts
    assert any("buffers filled up" in str(each.message) for each in caught)


def fork_after_making_a_profiler(device: str, _: Path) -> None:
    """As ddp_notebook and notebook_launcher do."""
    require_gpu(device)
    makers = {"lightning": "ScheduledProfiler", "transformers": "ProfilerCallback"}
    installed = [package for package in makers if find_spec(package)]
    if not installed:
        raise CannotRunError("neither Lightning nor transformers is installed")
    for package in installed:
        getattr(importlib.import_module(f"profsim.{package}"), makers[package])()
    worker = multiprocessing.get_context("fork").Process(target=lambda: make_batch_runner(device)())
    worker.start()
    worker.join()
    assert worker.exitcode == 0, "the forked worker could not use the GPU"


def cupti_monitor(device: str, folder: Path) -> None:
    require_gpu(device)
    if not (hasattr(torch.profiler.profile, "wait_for_exports") and find_spec("cupti")):
        raise CannotRunError("this PyTorch has no cupti_monitor back end, or cupti-python is not installed")
    config = torch._C._profiler._ExperimentalConfig(custom_profiler_config='{"backend": "cupti_monitor"}')
    schedule = torch.profiler.schedule(wait=1, warmup=1, active=2, repeat=2)
    run_batch = make_batch_runner(device)
    with profsim.torch.profile(dirpath=folder, schedule=schedule, experimental_config=config) as profiler:
        for _ in range(8):
            run_batch()
            profiler.step()
    traces = [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]
    assert [trace["profsim"]["steps"] for trace in traces] == [[2, 3], [6, 7]]
    assert all(any(event.get("cat") == "kernel" for event in trace["traceEvents"]) for trace in traces)
