"""Handlers, schedules, batches and loaders, as the scenario states them."""

import pytest
from reading import answer, count, first_doubt, flat


def with_handler(body):
    return answer(
        f"import os, time\nseen = []\ndef ready(p):\n {body}\n"
        "with profile(PLAN, on_trace_ready=ready) as p:\n"
        " for i in range(12): model(x); p.step()"
    )


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("print(p.key_averages())", ["key_averages"]),
        ("p.export_chrome_trace('a/./t.json')", [{"export_to": "a/t.json"}]),
        ("p.export_chrome_trace('t4_%d' % p.step_num)", [{"export_to": "t4_{step}"}]),
        ("p.export_chrome_trace(f'{time.time_ns()}')", ["export_chrome_trace"]),
        ("seen.append(1); p.export_chrome_trace(f't{len(seen)}')", ["export_chrome_trace"]),
        ("p.export_chrome_trace('t'); os.rename('t', f't{p.step_num}')", [{"export_to": "t{step}"}]),
        ("pass", []),
    ],
)
def test_a_handler_is_a_list_of_calls(body, calls):
    result = with_handler(body)
    assert first_doubt(result) is None
    assert result["scenario"]["profiler"]["handler"] == calls


@pytest.mark.parametrize(
    "body",
    [
        "p.export_chrome_trace(time.strftime('%H%M'))",
        "p.export_chrome_trace(f't{p.step_num // 10}')",
        "p.step_num > 5 and p.export_chrome_trace('t')",
    ],
)
def test_a_handler_that_no_list_describes_is_not_guessed(body):
    assert first_doubt(with_handler(body))


def test_a_handler_can_end_the_loop():
    result = answer("""
        done = []
        with profile(PLAN, on_trace_ready=done.append) as p:
            while len(done) < 2: model(x); p.step()
    """)
    assert count(result["scenario"]["script"], "step") == 8


@pytest.mark.parametrize(
    ("function", "schedule"),
    [
        (
            "A.RECORD if step == 10**7 else A.NONE",
            {"stretches": [["NONE", 10**7], ["RECORD", 1], ["NONE", 1]]},
        ),
        ("[A.WARMUP, A.RECORD_AND_SAVE][step % 2]", {"actions": ["WARMUP", "RECORD_AND_SAVE"]}),
    ],
)
def test_a_schedule_function_is_tabulated(function, schedule):
    result = answer(f"A = ProfilerAction\nwith profile(schedule=lambda step: {function}) as p: p.step()")
    assert result["scenario"]["profiler"]["schedule"] == schedule


def test_a_schedule_that_reads_a_changing_variable_is_not_believed():
    assert first_doubt(
        answer("""
        on = False
        with profile(schedule=lambda step: ProfilerAction.RECORD if on else ProfilerAction.NONE) as p:
            for i in range(5): on = i > 2; p.step()
    """)
    )


def test_an_error_that_the_program_catches_does_not_end_it():
    result = answer("""
        with profile(PLAN, on_trace_ready=tensorboard_trace_handler("log")) as p:
            for i in range(3): model(x); p.step()
        try: p.export_chrome_trace("again")
        except RuntimeError: p.key_averages()
    """)
    assert result["scenario"]["script"][-2:] == ["leave", "key_averages"]


def test_a_helper_that_fails_when_profiling_is_off():
    script = answer("import contextlib\nwith contextlib.nullcontext() as p: p.step()")["scenario"]["script"]
    assert script == [{"fail": "AttributeError: 'NoneType' object has no attribute 'step'"}]


@pytest.mark.parametrize(
    ("loader", "batches"),
    [
        ("DataLoader(torch.randn(10, 2), batch_size=4)", 3),
        ("DataLoader(TensorDataset(torch.ones(10, 2)[2:]), 3, drop_last=True)", 2),
        ("DataLoader(random_split(range(11), [0.5, 0.5])[0], batch_size=1)", 6),
        ("DataLoader(range(99), batch_size=2, sampler=range(5))", 3),
        ("DataLoader(range(99), batch_sampler=BatchSampler(range(9), 2, True))", 4),
    ],
)
def test_a_loader_has_its_length(loader, batches):
    result = answer(f"from torch.utils.data import *\nwith profile():\n for batch in {loader}: model(batch)")
    assert first_doubt(result) is None
    assert count(result["scenario"]["script"], "batch") == batches


def calls(body):
    return list(flat(answer("import tools\nwith profile(PLAN) as p:\n " + body)["scenario"]["script"]))[2:-1]


def test_a_batch_is_one_pass_of_the_loop_that_does_the_work():
    teacher = "for i in range(2):\n  with torch.no_grad(): torch.nn.Linear(1, 1)(x)\n  model(x); p.step()"
    assert calls(teacher) == ["batch", "step"] * 2
    assert calls("for i in range(2): p.step(); tools.train_step()") == ["step", "batch"] * 2
    assert calls("torch.mm(x, x); torch.mm(x, x)") == ["batch"]
    assert calls("with torch.inference_mode(): model(x)") == ["phase_val", "batch"]


def test_a_loader_follows_its_growing_data():
    body = "for _ in range(2):\n  for batch in loader: model(batch)\n  rows.append(1)"
    start = "rows = [1]; loader = torch.utils.data.DataLoader(rows)\nwith profile():\n "
    assert count(answer(start + body)["scenario"]["script"], "batch") == 3


def test_no_grad_holds_inside_a_decorated_generator():
    body = "@torch.no_grad()\n def outputs(): yield model(x)\n for _ in outputs(): pass"
    assert calls(body) == ["phase_val", "batch"]


def test_a_models_own_code_is_read_where_it_has_an_effect():
    result = answer("""
        class Net(torch.nn.Module):
            calls = 0
            def __init__(self): self.layer = model
            def forward(self, x): self.count(); return self.layer(x)
            def count(self): self.calls += 1
        net = Net()
        with profile(PLAN) as p:
            while net.calls < 7: net(x); p.step()
    """)
    assert count(result["scenario"]["script"], "step") == 7


def test_a_subclass_is_the_profiler_itself():
    result = answer("""
        class Resumed(profile):
            def step(self):
                self.step_num = getattr(self, "offset", 7)
                super().step()
        with Resumed(PLAN) as p: p.step()
    """)
    assert result["scenario"]["script"] == ["create", "start", {"set_step": 7}, "step", "leave"]
