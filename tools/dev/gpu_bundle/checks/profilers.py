"""Each profiler on the model. A check takes the device and a folder, and raises if it fails."""

from __future__ import annotations

import importlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import profsim.torch
import torch
from embedded import EmbeddedProfiler
from training import WIDTH, CannotRunError, expect_windows, make_batch_runner, make_model, require_gpu

SCHEDULE: dict[str, Any] = {"wait": 1, "warmup": 1, "active": 2, "repeat": 2}
STEP_COUNT = 8
WINDOWS = [[2, 3], [6, 7]]


def _train(device: str, profiler: Any) -> None:
    run_batch = make_batch_runner(device)
    for _ in range(STEP_COUNT):
        run_batch()
        profiler.step()
    profiler.stop()


def _torch_profile(module: Any, folder: Path) -> Any:
    handler = module.tensorboard_trace_handler(str(folder))
    profiler = module.profile(schedule=module.schedule(**SCHEDULE), on_trace_ready=handler)
    profiler.start()
    return profiler


def safe_profile(device: str, folder: Path) -> None:
    _train(device, _torch_profile(profsim.torch, folder))
    expect_windows(folder, device, WINDOWS)


def embedded_recorder(device: str, folder: Path) -> None:
    profiler = EmbeddedProfiler(device, folder, **SCHEDULE)
    _train(device, profiler)
    assert not profiler.problems, profiler.problems
    expect_windows(folder, device, WINDOWS)


def recorders_in_turn(device: str, folder: Path) -> None:
    """Each gives CUPTI its own clock, and PyTorch stays subscribed once it has run."""
    safe_profile(device, folder / "before")
    embedded_recorder(device, folder / "embedded")
    safe_profile(device, folder / "after")


def recorders_at_once(device: str, folder: Path) -> None:
    require_gpu(device)
    run_batch = make_batch_runner(device)
    profiler = EmbeddedProfiler(device, folder, active=1, repeat=1)
    with torch.profiler.profile():
        run_batch()
    profiler.step()
    profiler.stop()
    assert any("PyTorch's" in problem for problem in profiler.problems), profiler.problems
    # A PyTorch that found the subscription taken would never record the GPU again.
    safe_profile(device, folder / "after")


def lightning_profiler(device: str, folder: Path) -> None:
    packages = [name for name in ("lightning", "pytorch_lightning") if find_spec(name)]
    if not packages:
        raise CannotRunError("Lightning is not installed")
    lightning = importlib.import_module(packages[0])
    from profsim.lightning import ScheduledProfiler

    class Module(lightning.LightningModule):  # type: ignore[misc, name-defined]
        def __init__(self) -> None:
            super().__init__()
            self.model = make_model()

        def training_step(self, batch: torch.Tensor) -> Any:
            return self.model(batch).square().mean()

        validation_step = training_step

        def configure_optimizers(self) -> torch.optim.Optimizer:
            return torch.optim.SGD(self.parameters(), lr=0.01)

    samples: Any = torch.randn(STEP_COUNT, WIDTH)
    loader = torch.utils.data.DataLoader(samples, num_workers=1, multiprocessing_context="fork")
    trainer = lightning.Trainer(
        accelerator=device,
        devices=1,
        max_epochs=1,
        profiler=ScheduledProfiler(folder, **SCHEDULE),
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(Module(), loader, loader)
    expect_windows(folder, device, WINDOWS + WINDOWS)


def transformers_callback(device: str, folder: Path) -> None:
    if not (find_spec("transformers") and find_spec("accelerate")):
        raise CannotRunError("transformers or accelerate is not installed")
    transformers = importlib.import_module("transformers")
    from profsim.transformers import ProfilerCallback

    class Module(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = make_model()

        def forward(self, inputs: torch.Tensor) -> dict[str, torch.Tensor]:
            return {"loss": self.model(inputs).square().mean()}

    arguments = transformers.TrainingArguments(
        str(folder / "output"),
        max_steps=STEP_COUNT,
        use_cpu=device == "cpu",
        save_strategy="no",
        report_to=[],
        disable_tqdm=True,
    )
    samples = [{"inputs": torch.randn(WIDTH)} for _ in range(64)]
    callbacks = [ProfilerCallback(folder, **SCHEDULE)]
    transformers.Trainer(Module(), arguments, train_dataset=samples, callbacks=callbacks).train()
    expect_windows(folder, device, WINDOWS)
