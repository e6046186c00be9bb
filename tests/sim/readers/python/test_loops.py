"""Skipping a loop's passes must change nothing."""

import random

import pytest
from reading import answer, count, first_doubt, flat, predicted_calls, real_calls


def condition(draw):
    counter = draw.choice(
        ["i", "total", "self.n", "p.step_num", "len(losses)", "(i + epoch)", "stats['n']", "held"]
    )
    number = draw.choice([2, 3, 4, 7, 10, 50, 333])
    return draw.choice(
        [
            f"({counter} + 1) % {number} == 0",
            f"{counter} % {number} > 1",
            f"{counter} // {number} % 2",
            f"{counter} >= {number * 3}",
            f"{counter} == {number * 2}",
            f"{counter} in (5, {number})",
            f"max({counter} - {number}, 0) * 2 < total",
            f"{counter} / {number} > 2.5",
            f"epoch != {draw.randrange(4)}",
        ]
    )


def statement(draw):
    action = draw.choice(
        ["p.step()"] * 4
        + [
            "self.n += 2",
            "stats['n'] -= 1",
            "losses.append(i)",
            "held = 0",
            "print(end='')",
            "held = i",
            "continue",
        ]
    )
    if draw.random() < 0.1:
        return f"if total > {draw.randrange(100, 3000)}: break"
    return f"if {condition(draw)}: {action}" if draw.random() < 0.8 else action


def random_program(seed):
    draw = random.Random(seed)
    body = "; ".join(["model(x)", "total += 1", "held += 1"])
    lines = [body, *(statement(draw) for _ in range(draw.randint(1, 4)))]
    items = draw.choice(["range({})", "range(3, {}, 2)", "range({}, 0, -1)", "range(epoch, {})"])
    return (
        "class Job: n = 0\nself, total, held, losses, stats = Job(), 0, 0, [], {'n': 0}\n"
        f"with profile(PLAN) as p:\n for epoch in range({draw.choice([1, 3, 25])}):\n"
        f"  for i in {items.format(draw.choice([9, 60, 301]))}:\n   " + "\n   ".join(lines) + "\n"
        " for _ in range((total + self.n + held + len(losses)) % 5): p.step()"
    )


@pytest.mark.parametrize("seed", range(60))
def test_random_counters_and_guards(seed):
    program = random_program(seed)
    assert predicted_calls(program) == real_calls(program), program


@pytest.mark.parametrize(
    ("body", "batches", "steps"),
    [
        ("p.step()", 10**9, 10**9),
        ("if (i + 1) % 4 == 0: p.step()", 10**9, 10**9 // 4),
        (
            "losses.append(x); p.step()\n   if len(losses) >= 123456789: raise SystemExit",
            123456789,
            123456789,
        ),
        ("n += 1\n   if n == 8: n = 0; p.step()", 10**9, 10**9 // 8),
        ("p.step()\n   if i % 997 == 0: print(i)\n   if i % 1009 == 0: print(epoch)", 10**9, 10**9),
    ],
)
def test_a_billion_passes_stay_a_few_entries(body, batches, steps):
    result = answer(
        "n, losses = 0, []\nwith profile(PLAN) as p:\n for epoch in range(1000):\n"
        f"  for i in range(10**6):\n   model(x)\n   {body}"
    )
    script = result["scenario"]["script"]
    assert first_doubt(result) is None
    assert (count(script, "batch"), count(script, "step")) == (batches, steps)
    assert len(result["origins"]) < 100


def test_a_handler_names_each_of_a_million_traces():
    result = answer("""
        with profile(PLAN, on_trace_ready=lambda p: p.export_chrome_trace(f"t{p.step_num}.json")) as p:
            for i in range(4_000_000):
                model(x); p.step()
    """)
    assert result["scenario"]["profiler"]["handler"] == [{"export_to": "t{step}.json"}]
    assert count(result["scenario"]["script"], "step") == 4_000_000


def test_one_function_is_the_work_of_each_profiler_that_runs_it():
    result = answer("""
        def attend(q): return torch.softmax(torch.matmul(q, q), dim=-1)
        q = torch.randn(4, 4)
        with profile():
            for i in range(2): attend(q)
        with profile():
            for i in range(3): attend(q)
        with profile(): attend(q)
        with profile(): attend(q)
    """)
    sessions = " ".join(map(str, flat(result["scenario"]["script"]))).split("start")[1:]
    assert [session.count("batch") for session in sessions] == [2, 3, 1, 1]
