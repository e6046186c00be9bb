"""One Lightning job as a config, as source, as a live Trainer and as a watched run has one answer."""

import json
from pathlib import Path

import lightning.pytorch as pl
import profsim
import pytest
from profsim.lightning import check_trainer
from watching import watch_source

pytestmark = pytest.mark.filterwarnings("ignore")

PROGRAM = """\
import lightning.pytorch as pl, torch
class Net(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer, self.lr = torch.nn.Linear(2, 1), 0.1
    def training_step(self, batch, batch_idx): return self.layer(batch).sum()
    def validation_step(self, batch, batch_idx): self.log("loss", 1.0)
    def configure_optimizers(self): return torch.optim.SGD(self.parameters(), lr=0.1)
data = [torch.utils.data.DataLoader(torch.ones(12, 2)), torch.utils.data.DataLoader(torch.ones(6, 2))]
trainer = pl.Trainer({}, callbacks=[{}])
"""
FIT = "trainer.fit(Net(), data[0], data[1])\n"
USUAL = {
    "accelerator": "cpu",
    "profiler": "pytorch",
    "max_epochs": 1,
    "logger": False,
    "enable_checkpointing": False,
    "enable_progress_bar": False,
    "enable_model_summary": False,
}
# The options, and each callback's class with its arguments.
JOBS = {
    "plain": ({}, {}),
    "harmless": ({"gradient_clip_val": 0.5, "log_every_n_steps": 1}, {"ModelSummary": {}}),
    "limits": ({"limit_train_batches": 0.5, "num_sanity_val_steps": -1}, {}),
    "accumulation": ({"max_steps": 3, "accumulate_grad_batches": 2, "val_check_interval": 4}, {}),
    "dev run": ({"fast_dev_run": 3}, {}),
    "overfit": ({"overfit_batches": 5}, {}),
    "time limit": ({"max_time": "00:01:00:00"}, {}),
    "early stopping": ({}, {"EarlyStopping": {"monitor": "loss"}}),
    "averaging": ({"max_epochs": 2}, {"StochasticWeightAveraging": {"swa_lrs": 0.1}}),
    "tuning": ({}, {"LearningRateFinder": {"num_training_steps": 2}}),
    "by the clock": ({"val_check_interval": "00:00:01:00"}, {}),
}
REFUSED = {
    "removed": ({"gpus": 1}, {}),
    "null": ({"max_steps": None}, {}),
    "barebones": ({"barebones": True}, {}),
    "unwanted checkpoint": ({}, {"ModelCheckpoint": {}}),
}


def program_of(options, callbacks):
    made = [f"pl.callbacks.{name}(**{arguments!r})" for name, arguments in callbacks.items()]
    return PROGRAM.format(
        ", ".join(f"{name}={value!r}" for name, value in (USUAL | options).items()), ", ".join(made)
    )


def gist(prediction):
    if prediction.cannot_tell:
        return "cannot tell"
    codes = sorted(finding.code for finding in prediction.findings)
    return prediction.error, [trace.batches for trace in prediction.traces], codes


def from_config(options, callbacks):
    made = [{"_target_": "lightning.pytorch.callbacks." + name, **more} for name, more in callbacks.items()]
    trainer = {"_target_": "lightning.pytorch.Trainer", **USUAL, **options, "callbacks": made}
    Path("config.json").write_text(json.dumps({"trainer": trainer}))
    return gist(
        profsim.check("config.json", {"data.train": 12, "data.val": 6, "stack.lightning": pl.__version__})
    )


def from_source(program):
    Path("train.py").write_text(program + FIT)
    # The other ways in say that they assume this.
    return gist(profsim.check("train.py", {"values.stops_early": False}))


def made_by(program):
    names = {"__name__": "job"}
    exec(program, names)
    return names


@pytest.mark.parametrize("name", JOBS)
def test_a_job_has_one_answer(name, tmp_path, monkeypatch):
    if name == "by the clock" and pl.__version__ < "2.6":
        pytest.skip("this release has no such option")
    monkeypatch.chdir(tmp_path)
    program = program_of(*JOBS[name])
    job = made_by(program)
    run = watch_source(program + FIT, tmp_path, prelude="")
    assert run.status == 0, run.output
    answers = {
        "config": from_config(*JOBS[name]),
        "source": from_source(program),
        "trainer": gist(check_trainer(job["trainer"], job["Net"](), *job["data"])),
        "run": gist(profsim.check(run.folder / "capture/rank0.yaml")),
    }
    assert answers == dict.fromkeys(answers, answers["run"])
    assert (answers["run"] == "cannot tell") == (name in ("tuning", "by the clock"))
    assert answers["run"] == "cannot tell" or run.result


@pytest.mark.parametrize("name", REFUSED)
def test_a_trainer_that_cannot_be_made_fails_from_a_config_and_from_source(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = program_of(*REFUSED[name])
    with pytest.raises(Exception, match="gpus|NoneType|barebones|ModelCheckpoint"):
        made_by(program)
    assert from_config(*REFUSED[name]) == from_source(program) == ("invalid-trainer", [], ["job-fails"])
