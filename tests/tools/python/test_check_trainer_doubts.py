"""Jobs that `check_trainer` must predict exactly, or else say that it cannot."""

import warnings

import lightning.pytorch as pl
import pytest
import torch
from jobs import Model, batches_in, loader, trainer
from lightning.pytorch.profilers import PyTorchProfiler
from lightning.pytorch.tuner import Tuner
from lightning.pytorch.utilities import CombinedLoader
from profsim import ProfsimWarning
from profsim.lightning import ScheduledProfiler, check_trainer
from test_check_trainer import spans_of
from torch.profiler import schedule

pytestmark = pytest.mark.filterwarnings("ignore::profsim.ProfsimWarning")


def every_third():
    return ScheduledProfiler("traces", active=1, repeat=0)


def late_window():
    return PyTorchProfiler("traces", schedule=schedule(wait=3, warmup=1, active=2), record_module_names=False)


def assert_exact(job, model, *data, **options):
    prediction = check_trainer(job, model, *data, **options)
    assert prediction.cannot_tell is None
    job.fit(model, *data, **options)
    assert spans_of(prediction) == batches_in() != []


class AnyBatch(Model):
    def training_step(self, batch, batch_idx):
        return super().training_step(torch.ones(2), batch_idx)

    def validation_step(self, batch, batch_idx, dataloader_idx=0):
        super().validation_step(batch, batch_idx)


class Manual(Model):
    automatic_optimization = False

    def training_step(self, batch, batch_idx):
        self.manual_backward(super().training_step(batch, batch_idx))
        self.optimizers().step()
        self.optimizers().step()


class Closing(Model):
    def configure_optimizers(self):
        return {"optimizer": torch.optim.LBFGS(self.parameters(), max_iter=3)}


class ClosingByTrainer(Model):
    def configure_optimizers(self):
        return torch.optim.LBFGS(self.parameters(), max_iter=self.trainer.max_epochs)


class Growing(Model):
    lr = 0.01

    def train_dataloader(self):
        return loader(4 + 4 * self.current_epoch)


def combined(mode):
    return CombinedLoader({"a": loader(3), "b": [loader(7), loader(4)]}, mode)


@pytest.mark.parametrize(
    ("train", "val"),
    [("min_size", "sequential"), ("max_size", "min_size"), ("max_size_cycle", "max_size_cycle")],
)
def test_combined_loaders(train, val):
    assert_exact(trainer(every_third()), AnyBatch(), combined(train), combined(val))


def test_nested_loaders():
    assert_exact(trainer(late_window()), AnyBatch(), {"a": loader(3), "b": [loader(9)]})


@pytest.mark.parametrize(
    ("make_profiler", "model", "options"),
    [
        (late_window, Manual, {}),
        (every_third, Model, {"reload_dataloaders_every_n_epochs": 1, "max_epochs": 2}),
        (every_third, Model, {"overfit_batches": 6}),
    ],
)
def test_what_changes_nothing_is_still_predicted(make_profiler, model, options):
    assert_exact(trainer(make_profiler(), **options), model(), loader(9), loader(9))


def test_scheduled_profiler_steps_once_a_batch_under_lbfgs():
    job = trainer(every_third())
    assert [trace.steps for trace in check_trainer(job, Closing(), loader(6)).traces] == [[2], [5]]
    job.fit(Closing(), loader(6))
    assert len(batches_in()) == 2


class OwnProfiling(pl.Callback):
    pass


class OwnScheduler(pl.callbacks.GradientAccumulationScheduler):
    pass


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (Manual, {"max_steps": 8}, "manual optimization"),
        (Closing, {}, "several times for each batch"),
        (ClosingByTrainer, {}, "several times for each batch"),
        (Growing, {"reload_dataloaders_every_n_epochs": 1, "max_epochs": 2}, "reloaded"),
        (Model, {"callbacks": [OwnScheduler({0: 3})], "max_steps": 2}, "accumulation"),
        (Model, {"callbacks": [pl.callbacks.LearningRateFinder()]}, "trial batches"),
        (Model, {"callbacks": [pl.callbacks.BatchSizeFinder()]}, "trial batches"),
        (Model, {"callbacks": [OwnProfiling()]}, "'OwnProfiling' seems to profile"),
    ],
)
def test_it_cannot_tell(model, options, cause):
    with pytest.warns(ProfsimWarning, match="cannot tell"):
        prediction = check_trainer(
            trainer(late_window(), **options), model(), None if model is Growing else 9
        )
    assert prediction.exit_code == 3 and cause in prediction.cannot_tell


def test_after_lr_find_it_predicts_only_a_profiler_that_tuning_leaves_alone():
    jobs = [trainer(PyTorchProfiler("tuned")), trainer(every_third())]
    model = Growing()
    for job in jobs:
        Tuner(job).lr_find(model, num_training=3)
    assert "used already" in check_trainer(jobs[0], model).cannot_tell
    model.counts.clear()
    assert_exact(jobs[1], model)
    assert "an earlier call" in check_trainer(jobs[1], model).cannot_tell


@pytest.mark.parametrize(
    ("options", "caveat"),
    [
        ({"callbacks": [pl.callbacks.EarlyStopping("loss")]}, "EarlyStopping"),
        ({"max_time": "00:01:00:00"}, "max_time"),
    ],
)
def test_a_run_that_may_end_early_gets_a_caveat(options, caveat):
    with pytest.warns(ProfsimWarning, match=f"this holds if {caveat} does not end"):
        assert check_trainer(trainer(ScheduledProfiler(), **options), Model(), loader(9)).trace_count == 1


def test_a_hook_that_raises_makes_it_say_so():
    class Odd(Model):
        def configure_callbacks(self):
            raise KeyError("not yet")

    with pytest.warns(ProfsimWarning, match="cannot tell.*KeyError: 'not yet'"):
        assert check_trainer(trainer(ScheduledProfiler()), Odd(), loader(9)) is None


def save_checkpoints(**options):
    saver = pl.callbacks.ModelCheckpoint("saved", "{step}", save_top_k=-1, **options)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        trainer(None, callbacks=[saver], enable_checkpointing=True, max_epochs=2).fit(
            Model(), loader(8), loader(4)
        )


@pytest.mark.parametrize("make_profiler", [late_window, every_third])
@pytest.mark.parametrize(("saving", "step"), [({"every_n_train_steps": 11}, 11), ({}, 8)])
def test_it_reads_where_a_checkpoint_resumes(make_profiler, saving, step):
    save_checkpoints(**saving)
    job = trainer(make_profiler(), max_epochs=3)
    if pl.__version__ < "2.5" and saving:  # the simulator knows only the newer way into an epoch
        assert check_trainer(job, Model(), 8, 4, ckpt_path=f"saved/step={step}.ckpt").exit_code == 3
    else:
        assert_exact(job, Model(), loader(8), loader(4), ckpt_path=f"saved/step={step}.ckpt")


@pytest.mark.parametrize(
    ("path", "length", "cause"),
    [
        ("saved/step=8.ckpt", 9, "other data"),
        ("last", 8, "no one file"),
        ("missing.ckpt", 8, "cannot be read"),
    ],
)
def test_a_checkpoint_that_settles_nothing(path, length, cause):
    save_checkpoints()
    prediction = check_trainer(trainer(every_third(), max_epochs=3), Model(), length, 4, ckpt_path=path)
    assert cause in prediction.cannot_tell


def test_a_stock_accumulation_scheduler_is_followed():
    scheduler = pl.callbacks.GradientAccumulationScheduler({0: 3, 1: 2})
    job = trainer(every_third(), callbacks=[scheduler], max_steps=5, max_epochs=3)
    assert_exact(job, Model(), loader(9))
