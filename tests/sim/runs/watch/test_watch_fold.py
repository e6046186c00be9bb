import random
from array import array

import pytest
from profsim_watch.capture.fold import Fold, Repeat, rewritten
from profsim_watch.capture.schedules import ObservedSchedule


def unrolled(entries):
    return [
        leaf
        for each in entries
        for leaf in (unrolled(each.body) * each.times if isinstance(each, Repeat) else [each])
    ]


def random_loop(draw, depth):
    if depth == 0:
        return [draw.randint(1, 4)]
    body = [token for _ in range(draw.randint(1, 3)) for token in random_loop(draw, draw.randrange(depth))]
    return body * draw.randint(1, 7)


def folded(tokens, draw):
    fold, start = Fold(), 0
    while start < len(tokens):
        length = draw.choice([1, 2, 7, 100, 5000])
        fold.extend(array("H", tokens[start : start + length]).tobytes())
        start += length
    return fold


@pytest.mark.parametrize("seed", range(3))
def test_a_fold_gives_back_what_it_was_given(seed):
    draw = random.Random(seed)
    for _ in range(100):
        tokens = random_loop(draw, 3) + random_loop(draw, 2)
        entries = folded(tokens, draw).entries()
        assert unrolled(entries) == tokens
        assert unrolled(rewritten(entries, lambda token: [1] * (token % 3))) == [1] * sum(
            t % 3 for t in tokens
        )


def test_more_epochs_of_the_same_add_nothing():
    draw = random.Random(1)
    for _ in range(60):
        step = [1] * draw.randint(1, 4) + [2]
        epoch = step * draw.randint(1, 300) + [1] * draw.randint(0, 2) + [3] * draw.randint(0, 40)
        assert folded([4, 5] + epoch * 60, draw).size() <= 20


def test_a_long_periodic_schedule_becomes_a_cycle_and_is_then_held_to_it():
    cycle = ["NONE", "NONE", "WARMUP", "RECORD", "RECORD_AND_SAVE"]
    schedule = ObservedSchedule()
    assert all(schedule.observe(step, cycle[step % 5]) for step in range(5000))
    assert schedule.spec() == {"actions": cycle}
    assert not schedule.observe(5000, "WARMUP")
