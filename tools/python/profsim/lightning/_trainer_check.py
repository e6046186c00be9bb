from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

from profsim._check import Prediction, check_mapping
from profsim._safe.report import AnyPath, ProfsimWarning, cause_of
from profsim.lightning._draft import NotModelled
from profsim.lightning._read_checkpoint import read_checkpoint
from profsim.lightning._scenario import draft_of


def check_trainer(
    trainer: Any,
    model: Any = None,
    train_dataloaders: Any = None,
    val_dataloaders: Any = None,
    datamodule: Any = None,
    ckpt_path: AnyPath | None = None,
    weights_only: bool | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
) -> Prediction | None:
    """Predict what `trainer.fit` will record, and warn with the report if there is a finding or a caveat.

    It takes the arguments of `fit`, and changes none of them. A count may stand for a loader.
    `settings` sets scenario keys afterwards, such as `{"data.train": 1000, "calls": ["fit", "test"]}`.

    Returns None, after a warning that says why, for a trainer that no scenario describes.
    """
    if hasattr(train_dataloaders, "train_dataloader"):  # as in fit(model, datamodule)
        train_dataloaders, datamodule = None, train_dataloaders
    try:
        draft = draft_of(trainer, model, train_dataloaders, val_dataloaders, datamodule)
        assigned = trainer.ckpt_path if trainer._checkpoint_connector._user_managed else None
        if checkpoint := ckpt_path or assigned:
            read_checkpoint(checkpoint, weights_only is not False, trainer, draft)
        prediction = check_mapping(draft.scenario, "<trainer>", None, draft.notes)
    except Exception as error:  # the user's own hooks ran, and a check must never end a job that would work
        reason = error if isinstance(error, NotModelled) else f"reading it raised {cause_of(error)}"
        warnings.warn(
            f"profsim cannot tell what this trainer will record: {reason}", ProfsimWarning, stacklevel=2
        )
        return None
    if settings:  # a bad one is the caller's error, and is raised
        prediction = check_mapping(draft.scenario, "<trainer>", settings, draft.notes)
    if prediction.findings or prediction.cannot_tell or prediction._has_caveat:
        report = str(prediction)
        hint = "In Python, pass each --set KEY=VALUE as settings={KEY: VALUE}." if "--set" in report else ""
        warnings.warn(f"profsim checked this trainer:\n{report}{hint}", ProfsimWarning, stacklevel=2)
    return prediction
