"""The readers' lists of options, held against the installed trainers."""

import inspect
import json
import re
from pathlib import Path

import hydra.utils
import lightning.pytorch as pl
import profsim
import pytest
from jobs import SOURCE, Data, Model, batches_in

PARAMETERS = dict(inspect.signature(pl.Trainer).parameters)
QUIET = dict(logger=False, enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False)
PROFILER = {"_target_": "profsim.lightning.ScheduledProfiler", "dirpath": "traces", "wait": 4, "repeat": 0}
# A value for each option that is not its default. Those with None need hardware or a service to have one.
OTHER_VALUES = {
    "accelerator": "cpu",
    "accumulate_grad_batches": 3,
    "barebones": True,
    "benchmark": False,
    "callbacks": [{"_target_": "lightning.pytorch.callbacks.Timer"}],
    "check_val_every_n_epoch": 2,
    "default_root_dir": "elsewhere",
    "detect_anomaly": True,
    "deterministic": False,
    "devices": 1,
    "enable_autolog_hparams": False,
    "enable_checkpointing": True,
    "enable_model_summary": True,
    "enable_progress_bar": True,
    "fast_dev_run": 6,
    "gradient_clip_algorithm": "value",
    "gradient_clip_val": 0.5,
    "inference_mode": False,
    "limit_predict_batches": 1,
    "limit_test_batches": 1,
    "limit_train_batches": 0.35,
    "limit_val_batches": 0,
    "log_every_n_steps": 1,
    "logger": {"_target_": "lightning.pytorch.loggers.CSVLogger", "save_dir": "logs"},
    "max_epochs": 0,
    "max_steps": 7,
    "max_time": "00:01:00:00",
    "min_epochs": 2,
    "min_steps": 30,
    "model_registry": None,
    "num_nodes": None,
    "num_sanity_val_steps": -1,
    "overfit_batches": 6,
    "plugins": [{"_target_": "lightning.pytorch.plugins.TorchCheckpointIO"}],
    "precision": "bf16-mixed",
    "profiler": PROFILER | {"wait": 9},
    "reload_dataloaders_every_n_epochs": 1,
    "strategy": None,
    "sync_batchnorm": True,
    "use_distributed_sampler": False,
    "val_check_interval": 7,
}


def config_with(**options):
    usual = {
        "_target_": "lightning.pytorch.Trainer",
        "accelerator": "cpu",
        "max_epochs": 1,
        "profiler": PROFILER,
    }
    return usual | QUIET | options


def predict(trainer):
    Path("config.json").write_text(json.dumps({"trainer": trainer}))
    return profsim.check("config.json", {"data.train": 20, "data.val": 6, "stack.lightning": pl.__version__})


def test_every_option_is_known_and_no_other():
    assert OTHER_VALUES.keys() == PARAMETERS.keys()
    defaults = {name: parameter.default for name, parameter in PARAMETERS.items()}
    assert predict(defaults | config_with()).traces
    for name in ("gpus", "max_tokens"):
        assert not predict(config_with(**{name: 1})).traces


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [name for name, value in OTHER_VALUES.items() if value is not None])
def test_an_option_does_to_the_traces_what_it_really_does(name):
    config = config_with(**{name: OTHER_VALUES[name]})
    prediction = predict(config)
    if prediction.error:
        with pytest.raises(hydra.errors.InstantiationException, match=name):
            hydra.utils.instantiate(config, _convert_="all")
        return
    hydra.utils.instantiate(config, _convert_="all").fit(Model(), Data())
    written = [spans.rstrip("*") for spans in batches_in()]
    assert [" ".join(trace.batches) for trace in prediction.traces] == written
    assert written or name == "max_epochs"


HUGGING_FACE = """\
import torch
from transformers import Trainer, TrainerCallback, TrainingArguments
class Stepper(TrainerCallback):
    def on_step_end(self, args, state, control, **_): p.step()
arguments = TrainingArguments({})
with torch.profiler.profile() as p:
    Trainer(torch.nn.Linear(2, 1), arguments, train_dataset=range(80), callbacks=[Stepper]).train()
"""


def with_training_arguments(**fields):
    keywords = ", ".join(f"{name}={value!r}" for name, value in fields.items())
    Path("train.py").write_text(HUGGING_FACE.format(keywords))
    return profsim.check("train.py", {"data.train": 10, "data.val": 2})


def test_every_training_argument_is_taken_and_none_that_was_removed():
    import transformers

    names = inspect.signature(transformers.TrainingArguments).parameters.keys()
    prediction = with_training_arguments(
        **dict.fromkeys(names, 1)
        | {"eval_strategy": "no", "eval_on_start": False, "auto_find_batch_size": False}
    )
    assert (prediction.error, prediction.cannot_tell) == (None, None)
    host = (SOURCE / "sim/hosts/transformers/read_options.cpp").read_text()
    removed = re.findall(r'"(\w+)"', re.search(r"removed_fields =(.*?);", host, re.DOTALL)[1])
    assert removed and not names & set(removed)
    assert with_training_arguments(**{removed[0]: 1}).error == "invalid-trainer"


def test_every_field_of_profile_kwargs_is_read():
    import accelerate
    from profsim_reader.libraries.trainers.accelerate import _FIELDS

    assert tuple(inspect.signature(accelerate.ProfileKwargs).parameters) == _FIELDS
    keywords = ", ".join(f"{name}=None" for name in _FIELDS)
    block = f"with accelerate.Accelerator().profile(accelerate.ProfileKwargs({keywords})): pass"
    Path("train.py").write_text("import accelerate\n" + block)
    prediction = profsim.check("train.py")
    assert (prediction.error, prediction.cannot_tell) == (None, None)
