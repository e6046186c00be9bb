"""Code around the profiler that must not stand in the way of an answer."""

from profsim_reader.main import respond
from reading import answer, count, first_doubt, no_trainer, predicted_calls, real_calls, whole

LOOP = "with profile(PLAN) as p:\n for i in range({}): model(x); p.step()\n"
WATCHER = """
import threading
class Watcher:
    def __init__(self): self.on, self.seen = True, 0
    def watch(self):
        while True:
            self.seen = 1
            if not self.on: break
w = Watcher()
threading.Thread(target=w.watch).start()
"""


def steps(result):
    assert first_doubt(result) is None
    return count(result["scenario"]["script"], "step")


def test_a_value_sent_into_a_generator():
    program = "def sizes():\n n = 1\n while True:\n  sent = yield n\n  n = sent or n\n"
    program += "g = sizes(); g.send(None)\n" + LOOP.format("g.send(3) + next(g)")
    assert predicted_calls(program) == real_calls(program)


def test_the_memory_profile_is_read_as_its_export_is():
    result = answer("with profile(on_trace_ready=lambda p: p._memory_profile().timeline): model(x)")
    assert first_doubt(result) is None
    assert result["scenario"]["profiler"]["handler"] == ["export_memory_timeline"]


def test_a_thread_that_only_watches_is_harmless():
    assert steps(answer(WATCHER + LOOP.format(3))) == 3


def test_what_such_a_thread_sets_is_unknown():
    assert first_doubt(answer(WATCHER + "w.seen = 0\n" + LOOP.format("3 + w.seen")))


def test_a_folder_above_that_holds_the_file_is_a_package(tmp_path):
    (tmp_path / "training" / "single").mkdir(parents=True)
    (tmp_path / "training" / "sizes.py").write_text("STEPS = 5\n")
    path = tmp_path / "training" / "single" / "run.py"
    path.write_text(whole("from training.sizes import STEPS\n" + LOOP.format("STEPS")))
    assert steps(respond({"path": str(path)}, no_trainer)) == 5


def test_call_parse_runs_its_function_with_the_flags():
    program = "from fastcore.script import call_parse\n@call_parse()\ndef main(n: int = 2):\n"
    program += " with profile(PLAN) as p:\n  for i in range(n): model(x); p.step()"
    assert steps(answer(program, flags=["--n", "6"])) == 6


def test_whether_a_checkpoint_exists_is_asked_before_what_it_holds():
    program = """
import os
def start():
    if os.path.exists("saved"):
        if os.path.isfile("saved"): return 1
        if "a" in os.listdir("saved"): return 2
    return 0
""" + LOOP.format("start(), 4")
    assert first_doubt(answer(program))[0]["set"] == "values.if_line_4"
    assert steps(answer(program, facts={"values.if_line_4": "false"})) == 4


def test_a_models_own_assertion_is_assumed_to_hold():
    program = """
class Net(torch.nn.Linear):
    def forward(self, data):
        assert data.dim() == 2
        if data.is_sparse: raise ValueError
net = Net(1, 1)
with profile(PLAN) as p:
    for i in range(3):
        try: net(torch.load("a")); p.step()
        except Exception: break
"""
    result = answer(program)
    assert steps(result) == 3
    assert "does not fail at train.py:4, train.py:5" in result["notes"][-1]


IRREGULAR = """
with profile(schedule=schedule(wait=1, warmup=1, active=2, repeat=1)) as p:
    total = 1
    for i in range({}):
        model(x); p.step()
        total = total * 7 % 1009
        if total < 500: p.step()
"""


def test_a_costly_loop_is_left_once_the_schedule_is_over():
    result = answer(IRREGULAR.format("10**6"))
    assert steps(result) > 4
    assert "the schedule is over" in result["notes"][0]


def test_it_is_counted_after_all_if_a_later_profiler_rests_on_it():
    program = IRREGULAR.format(2000) + LOOP.format("total % 5")
    assert steps(answer(program)) == real_calls(program).count("step")


def test_the_name_of_a_length_does_not_shift_with_other_facts():
    program = (
        "import data\nif data.wanted(): len(data.other())\ndef size(): return len(data.load())\nsize()\n"
    )
    program += LOOP.format("size()").replace("model(x); ", "")
    keys = {
        first_doubt(answer(program, facts={"values.if_line_3": one}))[0]["set"] for one in ("true", "false")
    }
    assert keys == {"values.len_line_4_2"}
