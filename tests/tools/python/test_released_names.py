"""The Python names of release 0.1.0 keep their places and defaults."""

import inspect
from pathlib import Path

import profsim
from profsim.lightning import ScheduledProfiler, check_trainer

SCENARIO = Path(__file__).parents[2] / "released/scenarios/lightning-repeat.yaml"
REQUIRED = inspect.Parameter.empty


def assert_begins_with(function, **defaults):
    parameters = inspect.signature(function).parameters.values()
    assert [(each.name, each.default) for each in parameters][: len(defaults)] == list(defaults.items())


def test_arguments_keep_their_order_and_defaults():
    assert_begins_with(profsim.check, job=REQUIRED, settings=None)
    loaders = {"train_dataloaders": None, "val_dataloaders": None, "datamodule": None}
    assert_begins_with(check_trainer, trainer=REQUIRED, model=None, **loaders)
    assert inspect.signature(check_trainer).parameters["settings"].default is None
    schedule = {"wait": 1, "warmup": 1, "active": 3, "repeat": 1, "skip_first": 0, "skip_first_wait": 0}
    switches = dict.fromkeys(
        ["record_shapes", "profile_memory", "with_stack", "with_flops", "use_gzip"], False
    )
    assert_begins_with(ScheduledProfiler, dirpath=None, filename=None, **schedule, **switches)


def test_a_prediction_keeps_its_fields():
    prediction = profsim.check(SCENARIO, {"data.train": 100})
    assert isinstance(prediction, profsim.Prediction)
    assert (bool(prediction), prediction.ok, prediction.exit_code) == (True, True, 0)
    assert (prediction.error, prediction.cannot_tell, prediction.trace_count) == (None, None, 1)
    trace, finding = prediction.traces[0], prediction.findings[0]
    assert isinstance(trace, profsim.Trace)
    assert (trace.batches, trace.steps, trace.partial) == (["train:3-4"], [3, 4], False)
    assert isinstance(finding, profsim.Finding)
    assert (finding.code, finding.level) == ("ignored-argument", "warning")
    assert (finding.message, finding.help) == tuple(
        prediction.json["findings"][0][key] for key in ("message", "help")
    )
    assert finding.code in str(prediction)
    assert issubclass(profsim.InputError, ValueError)
    assert issubclass(profsim.ProfsimWarning, Warning)
