""" "Profiling is off" is said only with a reason."""

import pytest
from reading import answer, first_doubt

RUN = "def run():\n with profile(PLAN) as p: model(x); p.step()\n"


def is_off(result):
    return result["scenario"]["profiler"] == {"enabled": False}


@pytest.mark.parametrize(
    ("program", "guard"),
    [
        (RUN + "on = False\nif on: run()", "on"),
        (RUN + "def main(mode):\n if mode == 'a': return\n run()\nmain('a')", "mode == 'a'"),
        ("__all__ = ['run']\n" + RUN + "on = False\nif on: run()", "on"),
        (RUN + "on = False\non and run()", "on"),
        (RUN + "def outer(): run()\non = 0\njob = outer if on else print\njob()", "on"),
        ("class Job:\n def __enter__(self): self.p = profile()\non = 0\nif on:\n with Job(): pass", "on"),
        ("p = profile(PLAN)\non = False\nif on: p.start()\nmodel(x)", "on"),
        ("on = False\nif on:\n from my_profiling import run\n run()", "on"),
        ("import lightning as L\nkind = None\nL.Trainer(profiler=kind)", "kind"),
    ],
)
def test_off_names_the_guard(program, guard):
    result = answer(program)
    assert is_off(result)
    assert f"see `{guard}` at train.py" in result["notes"][0]


@pytest.mark.parametrize(
    "program",
    [
        RUN + "jobs = {'run': run}",
        RUN + "import json\njson.dumps(run)",
        RUN + "try:\n (3).missing\n run()\nexcept Exception: pass",
        RUN + "for _ in []: run()",
        RUN + "on = False\nif on: run()\njobs = [run]",
        "def run():\n make = torch.profiler.profile\n make().start()\njobs = [run]",
        "def run():\n import my_profiling\njobs = [run]",
        "p = profile(PLAN)\ndef run(): p.start()\njobs = [run]",
        "import torch_npu\nwith torch_npu.profiler.profile(): model(x)",
        "import subprocess\nsubprocess.run(['python', 'other.py', '--profile'])",
        "on = False\nfrom settings import *\n" + RUN + "if on: run()",
        "import tools\ntools.Trainer(profiler='pytorch').fit()",
    ],
)
def test_a_profiler_that_is_merely_not_reached_is_not_off(program):
    result = answer(program)
    assert not is_off(result)
    assert first_doubt(result)


def test_a_flag_for_profiling_that_nothing_declares_may_turn_it_on():
    program = "import sys; print(sys.argv)\n" + RUN + "on = False\nif on: run()"
    assert is_off(answer(program, flags=["--epochs", "2"]))
    assert "flags are read by code" in first_doubt(answer(program, flags=["--profile"]))[0]["unknown"]
