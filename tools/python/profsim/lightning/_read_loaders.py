"""The lengths of a live trainer's loaders, for one rank. No batch is read."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from torch.utils.data import DataLoader, DistributedSampler, IterableDataset

from profsim.lightning._draft import Draft, is_a, overrides

UNKNOWN = "unknown"


def _batch_count(loader: Any, trainer: Any) -> int | None:
    if isinstance(loader, int):
        return loader
    try:
        count = len(loader)
    except (TypeError, NotImplementedError):
        return None
    connector = trainer._accelerator_connector
    if not (
        connector.use_distributed_sampler and connector.is_distributed and isinstance(loader, DataLoader)
    ):
        return count
    if isinstance(loader.dataset, IterableDataset) or isinstance(loader.sampler, DistributedSampler):
        return count
    if loader.batch_size is None:
        return None
    # Lightning will give the loader a DistributedSampler.
    share: int = math.ceil(len(loader.sampler) / (trainer.num_devices * trainer.num_nodes))  # type: ignore[arg-type]
    return share // loader.batch_size if loader.drop_last else math.ceil(share / loader.batch_size)


def _flattened(loaders: Any) -> list[Any]:
    """As in Lightning, a list or dict holds loaders, unless it holds only plain values: then it is one."""
    if not isinstance(loaders, (Mapping, list, tuple)):
        return [loaders]
    items = list(loaders.values() if isinstance(loaders, Mapping) else loaders)
    if all(isinstance(each, (float, str)) for each in items):
        return [loaders]
    return [leaf for each in items for leaf in _flattened(each)]


def _batch_counts(phase: str, loaders: Any, trainer: Any, draft: Draft) -> Any:
    is_combined = is_a(loaders, "CombinedLoader")
    counts = [
        _batch_count(each, trainer) for each in (loaders.flattened if is_combined else _flattened(loaders))
    ]
    known = [count for count in counts if count is not None]
    if len(known) < len(counts):
        return UNKNOWN
    if not is_combined:
        return known
    if loaders._mode == "sequential":
        if phase == "train":
            cause = "Lightning does not train on a CombinedLoader with mode='sequential'"
            draft.scenario["refused"] = {"error": "invalid-trainer", "cause": cause}
        return known
    if phase == "val" and len(known) > 1 and draft.scenario["profiler"].get("schedule") == "default":
        draft.lacks(
            "profiler.schedule", "whether Lightning keeps its default schedule with a combined val loader"
        )
    return [min(known) if loaders._mode == "min_size" else max(known)]


def read_loaders(phase: str, loaders: Any, owner: Any, trainer: Any, draft: Draft) -> Any:
    """The value of `data.train` or `data.val`. The owner is the data module or the model."""
    hook = f"{phase}_dataloader"
    if loaders is None and overrides(owner, hook):
        try:
            loaders = getattr(owner, hook)()
        except Exception:  # it needs setup(), which is for the trainer to call
            return UNKNOWN
        every = trainer.reload_dataloaders_every_n_epochs
        if every > 0 and not (trainer.max_epochs is not None and 0 <= trainer.max_epochs <= every):
            draft.lacks(f"data.{phase}", f"the length of {hook}() each time that it is reloaded")
    return None if loaders is None else _batch_counts(phase, loaders, trainer, draft)
