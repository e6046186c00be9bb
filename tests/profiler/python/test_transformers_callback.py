"""`ProfilerCallback` under the real Trainer. Conformance does the same for random jobs."""

import copy
import pickle
from collections import Counter

import pytest
import torch
from jobs import names_by_step, only_trace
from loops import batch, batches_in_table, traces_in
from profsim import ProfsimWarning

transformers = pytest.importorskip("transformers")
from profsim.transformers import ProfilerCallback  # noqa: E402


class Model(torch.nn.Module):
    def __init__(self, raise_at):
        super().__init__()
        self.layer = torch.nn.Linear(2, 1)
        self.counts = Counter()
        self.raise_at = raise_at

    def forward(self, values, labels):
        phase = "train" if self.training else "val"
        batch(self.counts[phase], phase)
        if f"{phase}:{self.counts[phase]}" == self.raise_at:
            raise RuntimeError("planned")
        self.counts[phase] += 1
        return {"loss": self.layer(values).sum(), "logits": values}


def rows(count):
    return [{"values": torch.ones(2), "labels": 0}] * count


def trainer(*callbacks, raise_at=None, **options):
    quiet = dict(use_cpu=True, report_to=[], disable_tqdm=True, save_strategy="no", num_train_epochs=1)
    sizes = dict(per_device_train_batch_size=1, per_device_eval_batch_size=1)
    arguments = transformers.TrainingArguments("out", **{**quiet, **sizes, **options})
    model = Model(raise_at)
    return transformers.Trainer(
        model, arguments, train_dataset=rows(12), eval_dataset=rows(3), callbacks=[*callbacks]
    )


def test_a_step_is_one_update_with_its_loading_and_all_its_accumulation():
    callback = ProfilerCallback(None, 1, 1, 2)
    trainer(callback, gradient_accumulation_steps=3).train()
    assert traces_in("out/traces") == ["train:6-11 [2, 3]"]
    for names in names_by_step(only_trace("out/traces")).values():
        counts = Counter(name.partition("#")[0] for name in names)
        assert counts["AddmmBackward0"] == 3 and counts["Optimizer.step"] == 1
        assert counts["enumerate(DataLoader)"] >= 3
    assert len(batches_in_table(callback.key_averages())) == 6


def test_evaluation_has_its_own_count_and_never_shares_a_trace():
    callback = ProfilerCallback("traces", wait=1, warmup=1, active=3)
    trainer(callback, eval_strategy="steps", eval_steps=4).train()
    assert traces_in() == ["train:2-3 [2, 3]*", "val:2 [2]*", "train:4 [4]*", "val:3-4 [3, 4]*"]
    assert batches_in_table(callback.key_averages("train")) == ["train:4"]


def test_an_evaluation_that_another_callback_asks_for_is_kept_apart_too():
    class Asking(transformers.TrainerCallback):
        def on_step_end(self, args, state, control, **_):
            control.should_evaluate = state.global_step == 3

    trainer(ProfilerCallback("traces"), Asking()).train()
    assert traces_in() == ["train:2 [2]*", "val:2 [2]*", "train:3-4 [3, 4]*"]


def test_an_evaluation_in_mid_accumulation_does_not_end_the_step():
    class Stream(torch.utils.data.IterableDataset):
        def __iter__(self):
            return iter(rows(3))

    callback = ProfilerCallback("traces", wait=1, warmup=0, active=1)
    job = trainer(callback, max_steps=2, gradient_accumulation_steps=2, eval_strategy="epoch")
    job.train_dataset = Stream()
    job.train()
    assert traces_in() == ["train:2 [1]", "val:1 [1]", "train:3-4 [1]*"]


def test_evaluate_and_predict_are_profiled_by_themselves():
    job = trainer(ProfilerCallback("traces", wait=0, active=2))
    job.evaluate()
    job.predict(rows(4))
    assert traces_in() == ["val:1-2 [1, 2]", "val:4-5 [1, 2]"]  # the model calls both val


@pytest.mark.parametrize("is_added_late", [False, True])
@pytest.mark.parametrize(
    ("raise_at", "traces"),
    [("train:3", ["train:2-3 [2, 3]*"]), ("val:2", ["train:2-4 [2, 3, 4]", "val:2 [2]*"])],
)
def test_an_exception_delivers_the_window_as_far_as_it_got(raise_at, traces, is_added_late):
    callback = ProfilerCallback("traces")
    job = trainer(*[] if is_added_late else [callback], raise_at=raise_at, eval_strategy="epoch")
    if is_added_late:
        job.add_callback(callback)
    with pytest.raises(RuntimeError, match="planned"):
        job.train()
    assert traces_in() == traces


def test_a_resumed_run_goes_on_from_its_step_or_counts_from_there():
    trainer(save_strategy="steps", save_steps=6).train()
    with pytest.warns(ProfsimWarning, match="resumes at step 6.*count_from_resume"):
        trainer(ProfilerCallback("traces")).train("out/checkpoint-6")
    trainer(ProfilerCallback("traces", wait=6)).train("out/checkpoint-6")
    trainer(ProfilerCallback("traces", count_from_resume=True)).train("out/checkpoint-6")
    assert traces_in() == ["train:1-3 [7, 8, 9]", "train:2-4 [2, 3, 4]"]


def test_it_takes_pytorchs_schedule_and_handler():
    numbers = torch.profiler.schedule(wait=4, warmup=1, active=1)
    trainer(
        ProfilerCallback(schedule=numbers, on_trace_ready=torch.profiler.tensorboard_trace_handler("tb"))
    ).train()
    assert traces_in("tb") == ["train:5 [5]", "train:11 [11]"]


def test_it_says_why_nothing_was_recorded():
    with pytest.warns(ProfsimWarning, match=r"in train\(\): train ended before step 2.*records step 2"):
        trainer(ProfilerCallback("traces"), gradient_accumulation_steps=8).train()


def test_a_copy_works_and_a_removed_callback_records_nothing():
    callback = ProfilerCallback("traces", wait=0, active=1)
    job = trainer(callback)
    job.remove_callback(callback)
    job.evaluate()
    assert traces_in() == []
    trainer(pickle.loads(pickle.dumps(copy.deepcopy(callback)))).evaluate()
    assert traces_in() == ["val:1 [1]"]


@pytest.mark.filterwarnings("error::profsim.ProfsimWarning")
@pytest.mark.parametrize(("call", "phase"), [("evaluate", "val"), ("predict", "predict")])
def test_one_that_is_added_late_joins_an_evaluation_at_its_second_batch(call, phase):
    job = trainer()
    job.add_callback(ProfilerCallback("traces", wait=1, warmup=0, active=9))
    getattr(job, call)(rows(3))
    assert (traces_in(), only_trace()["profsim"]["phase"]) == (["val:1-2 [1, 2]*"], phase)


def test_and_says_so_if_the_first_was_wanted():
    job = trainer()
    job.add_callback(ProfilerCallback("traces", wait=0, warmup=0, active=2))
    with pytest.warns(ProfsimWarning, match="val step 0 ran before the callback heard of evaluate"):
        job.evaluate()
    assert traces_in() == ["val:1 [1]*"]
