from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

from profsim._check import Prediction, ProfsimWarning, check_mapping
from profsim.lightning._scenario import NotModelled, scenario_of


def check_trainer(
    trainer: Any,
    model: Any = None,
    train_dataloaders: Any = None,
    val_dataloaders: Any = None,
    datamodule: Any = None,
    *,
    settings: Mapping[str, Any] | None = None,
) -> Prediction | None:
    """Predict what `trainer.fit` will record, and warn with the report if there is a finding.

    It takes the model and data as `fit` does, and changes neither. A count may stand for a loader.
    `settings` sets scenario keys afterwards, such as `{"data.train": 1000, "calls": ["fit", "test"]}`.

    Returns None, after a warning that says why, for a trainer that no scenario describes.
    """
    if hasattr(train_dataloaders, "train_dataloader"):  # as in fit(model, datamodule)
        train_dataloaders, datamodule = None, train_dataloaders
    try:
        scenario = scenario_of(trainer, model, train_dataloaders, val_dataloaders, datamodule)
    except NotModelled as reason:
        warnings.warn(
            f"profsim cannot tell what this trainer will record: {reason}", ProfsimWarning, stacklevel=2
        )
        return None
    prediction = check_mapping(scenario, "<trainer>", settings)
    if prediction.findings or prediction.cannot_tell:
        hint = (
            "In Python, pass each --set KEY=VALUE as settings={KEY: VALUE}." if prediction.cannot_tell else ""
        )
        warnings.warn(f"profsim checked this trainer:\n{prediction}{hint}", ProfsimWarning, stacklevel=2)
    return prediction
