"""Which batches are recorded, and what a trace holds. Conformance does the same for random jobs."""

import json
import logging
from pathlib import Path

import lightning.pytorch as pl
import pytest
from jobs import Model, batches_in, importing_jobs, loader, names_by_step, only_trace, python, trainer
from profsim import ProfsimWarning
from profsim.lightning import ScheduledProfiler


def test_repeat_holds_in_each_phase_and_sanity_batches_are_skipped():
    profiler = ScheduledProfiler("traces", wait=1, warmup=1, active=2, repeat=2)
    trainer(profiler, num_sanity_val_steps=5).fit(Model(), loader(20), loader(12))
    assert batches_in() == ["train:2-3", "train:6-7", "val:2-3", "val:6-7"]


def test_a_training_step_holds_its_loading_backward_pass_and_update():
    trainer(ScheduledProfiler("traces")).fit(Model(), loader(9))
    steps = names_by_step(only_trace())
    assert sorted(steps) == ["ProfilerStep#2", "ProfilerStep#3", "ProfilerStep#4"]
    for label, names in steps.items():
        assert names.count(f"batch/train:{label[-1]}") == 1
        for part in ("enumerate(DataLoader)", "AddmmBackward0", "Optimizer.step#SGD.step"):
            assert sum(name.startswith(part) for name in names) == 1, (label, part)


def test_so_does_the_first_step_of_a_phase():
    trainer(ScheduledProfiler("traces", wait=0, warmup=0, active=1)).fit(Model(), loader(2), loader(2))
    assert batches_in() == ["train:0", "val:0"]
    for path in Path("traces").iterdir():
        (names,) = names_by_step(json.loads(path.read_text())).values()
        assert sum(name.startswith("enumerate(DataLoader)") for name in names) == 1


def test_a_window_cut_by_validation_goes_on_as_another_partial_trace():
    profiler = ScheduledProfiler("traces", wait=0, warmup=3, active=4)
    trainer(profiler, max_epochs=2).fit(Model(), loader(5), loader(1))
    assert batches_in() == ["train:3-4*", "train:5-6*"]


def test_a_trace_names_its_window_and_takes_the_options():
    options = dict(record_shapes=True, profile_memory=True, with_flops=True, use_gzip=True)
    trainer(ScheduledProfiler(Path("traces"), "my/run", **options)).validate(
        Model(), loader(9), verbose=False
    )
    trace = only_trace()
    assert trace["profsim"] == {"format": 1, "phase": "val", "cycle": 0, "partial": False, "steps": [2, 3, 4]}
    assert trace["record_shapes"] == trace["profile_memory"] == trace["with_flops"] == 1
    name, report = sorted(path.name for path in Path("traces").iterdir())
    assert name.startswith("my_run.rank0.") and name.endswith(".val-2.pt.trace.json.gz")
    assert f"val steps 2-4: traces/{name}" in Path("traces", report).read_text()


def test_traces_go_to_the_log_folder_by_default_and_are_listed(caplog):
    profiler = ScheduledProfiler()
    assert profiler.key_averages() is None
    logging.getLogger("lightning.pytorch.profilers").addHandler(caplog.handler)
    trainer(profiler, default_root_dir="logs").fit(Model(), loader(9))
    assert batches_in("logs") == ["train:2-4"]
    assert "train steps 2-4: logs/" in caplog.text
    assert {event.key: event.count for event in profiler.key_averages()}["aten::linear"] == 3


def test_traces_go_to_any_file_system_that_lightning_takes():
    import fsspec

    trainer(ScheduledProfiler("memory://bucket/run")).fit(Model(), loader(9))
    (content,) = fsspec.filesystem("memory").cat("/bucket/run/*").values()
    assert json.loads(content)["profsim"]["steps"] == [2, 3, 4]


def test_a_run_resumed_in_mid_epoch_goes_on_from_its_count():
    saver = pl.callbacks.ModelCheckpoint("saved", "at{step}", every_n_train_steps=4, save_top_k=-1)
    trainer(None, callbacks=[saver], enable_checkpointing=True, max_steps=4).fit(Model(), loader(10))
    trainer(ScheduledProfiler("traces", wait=4)).fit(Model(), loader(10), ckpt_path="saved/atstep=4.ckpt")
    assert only_trace()["profsim"]["steps"] == [5, 6, 7]
    assert batches_in() == ["train:1-3"]


def test_a_resumed_run_counts_the_validation_of_every_earlier_epoch():
    first = trainer(None, max_epochs=3, val_check_interval=2)
    first.fit(Model(), loader(4), loader(3))
    first.save_checkpoint("saved.ckpt")
    job = trainer(ScheduledProfiler("traces", skip_first=18, active=1), max_epochs=4, val_check_interval=2)
    job.fit(Model(), loader(4), loader(3), ckpt_path="saved.ckpt")
    assert (batches_in(), only_trace()["profsim"]["steps"]) == (["val:2"], [20])


def test_a_step_that_takes_the_iterator_is_one_step():
    class Iterating(Model):
        def training_step(self, dataloader_iter):
            return super().training_step(*next(dataloader_iter)[:2])

    trainer(ScheduledProfiler("traces")).fit(Iterating(), loader(9))
    assert batches_in() == ["train:2-4"]


def test_an_epoch_that_a_hook_cuts_short_does_not_merge_two_steps():
    class Cutting(Model):
        def on_train_batch_start(self, batch, batch_idx):
            return -1 if batch_idx == 2 else None

    trainer(ScheduledProfiler("traces", wait=2, warmup=1, active=2), max_epochs=3).fit(Cutting(), loader(9))
    assert batches_in() == ["train:2-3"]  # the batch that was refused is step 2


def test_a_users_own_action_appears_and_is_closed_with_its_recording():
    profiler = ScheduledProfiler("traces", wait=0, warmup=0, active=1, repeat=2)
    calls = {"train:0": profiler.start, "train:1": profiler.stop}
    trainer(profiler).fit(Model(lambda name: calls[name]("mine")), loader(2))
    first, second = (path.read_text() for path in sorted(Path("traces").iterdir()))
    assert "[pl][profile]mine" in first and "[pl][profile]mine" not in second


def test_each_rank_writes_its_own_traces():
    Path("job.py").write_text(
        "from jobs import *\n"
        "from profsim.lightning import ScheduledProfiler\n"
        "if __name__ == '__main__':\n"
        "    trainer(ScheduledProfiler('traces'), devices=2, strategy='ddp_spawn').fit(Model(), loader(12))\n"
    )
    run = python("job.py", env=importing_jobs())
    assert run.returncode == 0, run.stderr
    traces = [json.loads(path.read_text()) for path in Path("traces").iterdir()]
    assert sorted(trace["distributedInfo"]["rank"] for trace in traces) == [0, 1]
    assert batches_in() == ["train:2-4"] * 2


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"wiat": 1}, TypeError, "unexpected keyword argument 'wiat'"),
        ({"schedule": None, "wait": 2}, TypeError, "takes schedule or wait, not both"),
        ({"sort_by_key": "speed"}, ValueError, "choose from"),
        ({"table_kwargs": {"row_limit": 1}}, KeyError, "takes no 'row_limit'"),
        ({"wait": "2"}, TypeError, "wait must be a whole number"),
        ({"wait": True}, TypeError, "wait must be a whole number"),
        ({"with_stack": "false"}, TypeError, "with_stack must be True or False"),
        ({"active": 0}, ValueError, "active is 0, and must be 1 or more"),
        ({"repeat": 10**30}, ValueError, "beyond 10"),
    ],
)
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_bad_argument_is_an_error(arguments, error, cause):
    with pytest.raises(error, match=cause):
        ScheduledProfiler(**arguments)


def test_it_says_why_nothing_was_recorded():
    job = trainer(ScheduledProfiler("traces", skip_first=10))
    with pytest.warns(
        ProfsimWarning, match="nothing was recorded in fit: train ended before step 5.*step 12"
    ):
        job.fit(Model(), loader(5))
    job = trainer(ScheduledProfiler("traces"))
    job.validate(Model(), loader(6), verbose=False)
    with pytest.warns(ProfsimWarning, match="in validate: val had used up repeat=1 before step 6"):
        job.validate(Model(), loader(6), verbose=False)


@pytest.mark.filterwarnings("error::profsim.ProfsimWarning")
def test_saying_so_does_not_fail_a_job_that_makes_warnings_errors(caplog):
    trainer(ScheduledProfiler("traces", skip_first=10)).fit(Model(), loader(5))
    assert "nothing was recorded" in caplog.text
