"""`--fix` on random jobs. It runs here because this environment has PyYAML, PyTorch and Lightning."""

from jobs import COMMAND, SOURCE, python


def test_each_fix_does_what_it_said_and_changes_nothing_else():
    done = python("-B", str(SOURCE / "tests/sim/check/fixes/beside_parsers.py"), COMMAND, "0", "120")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_fixed_program_trains_as_it_did():
    done = python("-B", str(SOURCE / "tests/sim/check/fixes/beside_training.py"), COMMAND, "0", "16")
    assert done.returncode == 0, done.stdout + done.stderr
