"""Jobs that use profsim's own profilers."""

import pytest
from test_watch_trainers import watch_lightning
from watching import watch_source

pytest.importorskip("profsim.torch")


def test_the_safe_profile_with_phases(tmp_path):
    source = """
        from profsim.torch import profile
        with profile(schedule=schedule(wait=1, warmup=1, active=2, repeat=1)) as prof:
            for _ in range(2):
                prof.set_phase("train")
                for _ in range(3): train(); prof.step()
                prof.set_phase("val")
                with torch.no_grad():
                    for _ in range(2): model(x); prof.step()
        """
    run = watch_source(source, tmp_path)
    assert run.batches == [["train:2"], ["train:3"], ["val:2-3"]]
    assert "policy: safe" in run.text


@pytest.mark.parametrize(
    ("arguments", "after", "batches"),
    [
        ("on_trace_ready=lambda p: p.export_chrome_trace('t.json')", "prof.stop()", [["train:6-7"]]),
        ("", "prof.stop(); prof.export_chrome_trace('t.json')", [["train:2-3"], *[["train:6-7"]] * 2]),
        ("", "prof.step(); prof.step(); train()", [["train:2-3"], ["train:6-7"], ["train:8"]]),
    ],
    ids=["a handler", "an export", "never stopped"],
)
def test_the_safe_profile_with(tmp_path, arguments, after, batches):
    source = f"""
        from profsim.torch import profile
        prof = profile(schedule=schedule(wait=1, warmup=1, active=2), {arguments})
        prof.start()
        for _ in range(8): train(); prof.step()
        {after}
        """
    assert watch_source(source, tmp_path).batches == batches


def test_the_scheduled_profiler(tmp_path):
    source = """
        from profsim.lightning import ScheduledProfiler
        trainer(profiler=ScheduledProfiler("traces", active=2), max_epochs=2).fit(Net(), rows(5), rows(4))
        """
    run = watch_lightning(source, tmp_path)
    assert run.batches == [["train:2-3"], ["val:2-3"]]
    assert "predicted to write 2 traces, holding train:2-3; val:2-3" in run.output


def test_the_scheduled_profiler_in_a_short_dev_run(tmp_path):
    source = """
        from profsim.lightning import ScheduledProfiler
        trainer(profiler=ScheduledProfiler("traces"), fast_dev_run=2).fit(Net(), rows(5), rows(4))
        """
    run = watch_lightning(source, tmp_path)
    assert run.batches == [["train:0-1"], ["val:0-1"]]
    assert "predicted to write 2 traces, holding train:0-1; val:0-1" in run.output


def test_the_callback_for_hugging_face(tmp_path):
    source = """
        from profsim.transformers import ProfilerCallback
        from transformers import Trainer, TrainingArguments
        class Net(torch.nn.Linear):
            def forward(self, features, labels): return {"loss": super().forward(features).sum()}
        data = [{"features": torch.ones(2), "labels": 0}] * 32
        arguments = TrainingArguments(
            "out", max_steps=6, gradient_accumulation_steps=2, eval_strategy="steps", eval_steps=5,
            save_strategy="no", use_cpu=True, report_to=[],
        )
        callbacks = [ProfilerCallback(active=2)]
        Trainer(Net(2, 1), arguments, train_dataset=data, eval_dataset=data, callbacks=callbacks).train()
        """
    assert watch_source(source, tmp_path).batches == [["train:4-7"], ["val:2-3"]]
