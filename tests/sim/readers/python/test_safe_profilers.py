"""profsim.torch.profile and ProfilerCallback, as docs/reference/torch.md describes them."""

import pytest
from reading import answer, count, first_doubt, flat

SAFE = "from profsim.torch import profile, schedule, tensorboard_trace_handler\n"
TRAINER = """
from transformers import Trainer, TrainerCallback, TrainingArguments
from profsim.transformers import ProfilerCallback
{}
trainer = Trainer(model, TrainingArguments(max_steps=9), callbacks=[{}])
trainer.train()
{}
"""


def trained(callbacks, before="", after=""):
    return answer(TRAINER.format(before, callbacks, after), facts={"data.train": "20"})


def test_profile_has_the_safe_policy_and_keeps_its_own_arguments():
    program = "with profile(PLAN, dirpath='d', use_gzip=True, with_stack=True) as p:\n model(x); p.step()"
    scenario = answer(SAFE + program)["scenario"]
    assert scenario["profiler"]["policy"] == "safe"
    assert scenario["profiler"]["extra_arguments"] == {"with_stack": True}
    assert list(flat(scenario["script"])) == ["create", "start", "batch", "step", "leave"]


def test_only_set_phase_changes_the_phase():
    program = "with profile(PLAN) as p, torch.no_grad():\n model(x); p.set_phase('test'); p.set_step(7)"
    script = list(flat(answer(SAFE + program)["scenario"]["script"]))
    assert script == ["create", "start", "batch", "phase_test", {"set_step": 7}, "leave"]


def test_a_second_export_raises_nothing_to_catch():
    program = """
with profile() as p: model(x)
p.export_chrome_trace("a.json")
try: p.export_chrome_trace("b.json")
except RuntimeError: model(x)
"""
    result = answer(SAFE + program)
    assert first_doubt(result) is None
    assert count(result["scenario"]["script"], "batch") == 1


def test_a_step_before_start_is_not_taken_to_count():
    assert first_doubt(answer(SAFE + "p = profile(PLAN); p.step(); p.start()\nif p.step_num: p.stop()"))


@pytest.mark.parametrize(
    ("callback", "numbers"),
    [
        ("ProfilerCallback()", (1, 1, 3, 1)),
        ("ProfilerCallback", (1, 1, 3, 1)),
        ("ProfilerCallback('traces', 2, active=4)", (2, 1, 4, 1)),
        ("ProfilerCallback(schedule=schedule(wait=5, warmup=2, active=1, repeat=3))", (5, 2, 1, 3)),
    ],
)
def test_the_callback_has_its_documented_schedule(callback, numbers):
    scenario = trained(callback)["scenario"]
    assert (scenario["host"], scenario["profiler"]["policy"]) == ("transformers", "safe")
    assert scenario["profiler"]["schedule"] == dict(zip(("wait", "warmup", "active", "repeat"), numbers))


def test_the_callbacks_table_may_be_read():
    result = trained("c", "c = ProfilerCallback()", "print(c.key_averages('train').table())")
    assert result["scenario"]["host"] == "transformers"


@pytest.mark.parametrize(
    ("callbacks", "before", "after"),
    [
        ("ProfilerCallback()", "", "trainer.evaluate(torch.ones(8, 2))"),
        ("ProfilerCallback(), ProfilerCallback()", "", ""),
        ("Own()", "class Own(ProfilerCallback): pass", ""),
        (
            "ProfilerCallback(), Own()",
            "class Own(TrainerCallback):\n def on_step_end(*_, **k): profile().start()",
            "",
        ),
        (
            "ProfilerCallback(), Own()",
            "class Own(TrainerCallback):\n def on_step_end(s, a, b, c, **k): c.should_training_stop = True",
            "",
        ),
    ],
)
def test_what_the_trainers_job_leaves_out_is_not_passed_over(callbacks, before, after):
    assert first_doubt(trained(callbacks, before, after))


def test_an_argument_that_they_do_not_take_is_refused():
    for result in (answer(SAFE + "profile(wait=1).start()"), trained("ProfilerCallback(wiat=1)")):
        assert "got an unexpected keyword argument" in result["scenario"]["script"][-1]["fail"]
