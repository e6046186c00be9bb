import warnings

import pytest
import torch
from jobs import Data, Model, batches_in, loader, trainer
from lightning.pytorch.profilers import PyTorchProfiler
from profsim import ProfsimWarning
from profsim.lightning import ScheduledProfiler, check_trainer
from torch.profiler import ProfilerAction, schedule, tensorboard_trace_handler
from torch.utils.data import DataLoader, IterableDataset


def saves_at_step_four(step):
    return ProfilerAction[{2: "WARMUP", 3: "RECORD", 4: "RECORD_AND_SAVE"}.get(step, "NONE")]


def spans_of(prediction):
    return [" ".join(trace.batches) + ("*" if trace.partial else "") for trace in prediction.traces]


@pytest.mark.filterwarnings("ignore::profsim.ProfsimWarning")
@pytest.mark.parametrize(
    ("make_profiler", "options"),
    [
        (lambda: PyTorchProfiler("traces"), {}),
        (lambda: PyTorchProfiler("traces", schedule=None), {"limit_train_batches": 0.25}),
        (lambda: PyTorchProfiler("traces", schedule=saves_at_step_four), {"num_sanity_val_steps": 0}),
        (lambda: PyTorchProfiler("traces", schedule=schedule(wait=1, warmup=1, active=2, skip_first=7)), {}),
        (
            lambda: ScheduledProfiler("traces", repeat=0),
            {"val_check_interval": 7, "num_sanity_val_steps": -1},
        ),
        (lambda: ScheduledProfiler("traces"), {"fast_dev_run": 4}),
    ],
)
def test_it_predicts_what_fit_then_does(make_profiler, options):
    job, model = trainer(make_profiler(), **options), Model()
    prediction = check_trainer(job, model, Data())
    job.fit(model, Data())
    assert spans_of(prediction) == batches_in() != []


def test_it_warns_of_a_doomed_schedule_at_the_callers_line():
    job = trainer(PyTorchProfiler(schedule=schedule(wait=50, warmup=1, active=1)))
    with pytest.warns(ProfsimWarning, match="job-fails") as caught:
        prediction = check_trainer(job, Model(), loader(10))
    assert prediction.error == "no-profile"
    assert caught[0].filename == __file__


def test_it_sees_a_handler_that_was_not_called_and_an_argument_that_is_dropped():
    job = trainer(PyTorchProfiler(on_trace_ready=tensorboard_trace_handler, wait=3))
    with pytest.warns(ProfsimWarning):
        codes = {finding.code for finding in check_trainer(job, train_dataloaders=100).findings}
    assert codes >= {"handler-not-called", "ignored-argument"}


def test_it_is_silent_when_nothing_is_wrong():
    job = trainer(ScheduledProfiler())
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert check_trainer(job, torch.compile(Model()), loader(10), [loader(3), loader(3)]).trace_count == 2


def test_each_rank_gets_its_share_of_the_batches():
    job = trainer(ScheduledProfiler(repeat=0, wait=0, warmup=0, active=1), devices=2, strategy="ddp_spawn")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ProfsimWarning)
        assert check_trainer(job, Model(), DataLoader(range(21), batch_size=2)).trace_count == 6


def test_a_loader_with_no_length_needs_a_setting():
    class Stream(IterableDataset):
        def __iter__(self):
            raise AssertionError("checking must not read the data")

    job, stream = trainer(ScheduledProfiler()), DataLoader(Stream())
    with pytest.warns(ProfsimWarning, match="data.train"):
        assert check_trainer(job, Model(), stream).exit_code == 3
    assert check_trainer(job, Model(), stream, settings={"data.train": 9}).trace_count == 1


@pytest.mark.parametrize(
    ("make_trainer", "cause"),
    [
        (lambda: trainer(None), "no profiler"),
        (lambda: trainer(PyTorchProfiler(schedule=lambda _: ProfilerAction.NONE)), "saves nothing"),
    ],
)
def test_it_says_when_it_cannot_tell(make_trainer, cause):
    with pytest.warns(ProfsimWarning, match=cause):
        assert check_trainer(make_trainer(), Model(), loader(9)) is None
