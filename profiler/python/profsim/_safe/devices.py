"""What the recorder needs of the accelerators."""

from __future__ import annotations

import contextlib
from typing import Any

import torch


def wait_for_current(kind: str | None) -> None:
    with contextlib.suppress(Exception):  # a device's fault is the job's to meet
        if kind is not None:
            getattr(torch, kind).synchronize()


def wait_for_others(kind: str | None) -> None:
    """PyTorch waits for the current GPU alone. Waiting for one that is not in use would take its memory."""
    if kind != "cuda" or not torch.cuda.is_initialized():
        return
    native: Any = torch._C
    for index in range(torch.cuda.device_count()):
        with contextlib.suppress(Exception):
            if index != torch.cuda.current_device() and native._cuda_hasPrimaryContext(index):
                torch.cuda.synchronize(index)


def collection_has_stopped() -> bool:
    """Kineto drops the device's records once its buffers are full, until it is next prepared."""
    return hasattr(torch.autograd, "_is_kineto_stopped") and torch.autograd._is_kineto_stopped()
