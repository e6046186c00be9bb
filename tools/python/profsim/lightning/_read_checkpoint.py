"""Where a checkpoint resumes, as a scenario's `resume_epoch` or `resume_step`."""

from __future__ import annotations

import math
import os
from typing import Any

import fsspec
import torch

from profsim._lightning.progress import validation_count
from profsim._safe.report import cause_of
from profsim.lightning._draft import Draft

STEP_OR_EPOCH = "the checkpoint's global step (for one saved at an epoch's end, set resume_epoch)"


def _load(path: Any, weights_only: bool) -> Any:
    if os.path.isfile(path):  # mapped, so that no weight is read
        return torch.load(os.fspath(path), map_location="meta", weights_only=weights_only, mmap=True)
    files, inner = fsspec.core.url_to_fs(os.fspath(path))
    with files.open(inner, "rb") as file:
        return torch.load(file, map_location="meta", weights_only=weights_only)


def _limited(length: int, limit: float) -> int:
    return min(length, limit) if isinstance(limit, int) else int(length * limit)


def _val_count_expected(trainer: Any, val: list[int], length: int, batch_count: int, ended: bool) -> int:
    """In the last epoch. A scenario's checkpoint from inside one comes before a validation that is due."""
    interval, every = trainer.val_check_interval, trainer.check_val_every_n_epoch
    interval = max(1, interval if isinstance(interval, int) else int(length * interval))
    now, at_start = (
        validation_count(count, length, interval, every)
        for count in (batch_count if ended else batch_count - 1, (batch_count - 1) // length * length)
    )
    return (now - at_start) * sum(_limited(each, trainer.limit_val_batches) for each in val)


def read_checkpoint(path: Any, weights_only: bool, trainer: Any, draft: Draft) -> None:
    """A scenario's checkpoint is one that this same job saved, so the file's counts must agree with that."""
    if path in ("last", "best", "hpc"):
        return draft.lacks("resume_step", f"{STEP_OR_EPOCH}, since {path!r} names no one file")
    try:
        checkpoint = _load(path, weights_only)
        loop, step = checkpoint["loops"]["fit_loop"], checkpoint["global_step"]
        epochs = loop["epoch_progress"]["total"]
        batches = loop["epoch_loop.batch_progress"]["total"]["processed"]
        val_batches = loop["epoch_loop.val_loop.batch_progress"]["total"]["processed"]
    except Exception as error:
        cause = cause_of(error).partition("\n")[0][:200]
        return draft.lacks("resume_step", f"{STEP_OR_EPOCH}, since it cannot be read ({cause})")
    data = draft.scenario["data"]
    if batches == 0 or not isinstance(data["train"], list) or data["val"] == "unknown":
        return draft.lacks("resume_step", STEP_OR_EPOCH)

    length = max(1, _limited(max(data["train"], default=1), trainer.limit_train_batches))
    accumulation = trainer.accumulate_grad_batches
    ended = epochs["processed"] == epochs["started"]
    in_epoch = batches - epochs["processed"] * length
    updates = epochs["processed"] * math.ceil(length / accumulation) + math.ceil(in_epoch / accumulation)
    at_update = in_epoch == 0 if ended else 0 < in_epoch <= length
    if not (at_update and updates == step and (in_epoch % accumulation == 0 or in_epoch == length)):
        return draft.cannot_tell(
            f"the checkpoint, after {batches} batches and {step} updates, is not one that this job "
            "would save after an update or an epoch; was it trained with other data or options?"
        )
    draft.scenario.update({"resume_epoch": epochs["processed"]} if ended else {"resume_step": step})
    spec = draft.scenario["profiler"]
    goes_on = spec.get("policy") == "safe" and not spec.get("count_from_resume")
    if (
        goes_on
        and data["val"]
        and val_batches != _val_count_expected(trainer, data["val"], length, batches, ended)
    ):
        draft.cannot_tell(
            f"the checkpoint has counted {val_batches} validation batches, which this job would not have; "
            "count_from_resume=True does not use that count"
        )
