import importlib.metadata
import json
import os
from pathlib import Path

import numpy
import profsim
import pytest
from jobs import SOURCE, profsim_command, python
from omegaconf import OmegaConf

JOB = {
    "host": "lightning",
    "profiler": {"schedule": {"wait": 2, "warmup": 1, "active": 3, "repeat": 5}},
    "trainer": {"max_epochs": 1},
    "data": {"train": 100},
}


def test_a_dict_gives_the_prediction():
    prediction = profsim.check(JOB)
    assert prediction.traces == [profsim.Trace(["train:3-5"], [3, 4, 5])]
    assert [(finding.code, finding.level) for finding in prediction.findings] == [
        ("repeat-ignored", "warning")
    ]
    assert prediction.ok and prediction.error is None and prediction.trace_count == 1


def test_a_path_gives_what_the_installed_command_gives():
    path = SOURCE / "scenarios/founding/5-step-never-called.yaml"
    prediction, run = profsim.check(path), profsim_command("check", path, "--format", "json")
    assert prediction.json == json.loads(run.stdout)
    assert (prediction.exit_code, run.returncode, prediction.error) == (1, 1, "no-profile")
    assert str(prediction) == profsim_command("check", path).stdout
    assert not prediction


def test_later_files_and_then_settings_win():
    Path("job.json").write_text(json.dumps(JOB))
    Path("safe.yaml").write_text("profiler: {policy: safe}\ndata: {train: 7}\n")
    assert profsim.check(["job.json", "safe.yaml"]).trace_count == 1
    assert profsim.check(["job.json", "safe.yaml"], {"data.train": 12}).trace_count == 2


def test_a_share_stays_apart_from_a_count():
    assert profsim.check(JOB, {"trainer.limit_train_batches": 1.0}).trace_count == 1
    assert profsim.check({**JOB, "trainer": {"max_epochs": 1, "limit_train_batches": 1}}).trace_count == 0


def test_config_objects_and_numpy_numbers_are_read():
    assert (
        profsim.check(OmegaConf.create(JOB), {"data.train": numpy.int64(100)}).json["traces"]
        == (profsim.check(JOB).json["traces"])
    )


def test_a_missing_fact_is_not_a_pass():
    prediction = profsim.check({"host": "lightning"})
    assert (prediction.ok, prediction.exit_code, prediction.trace_count) == (False, 3, None)
    assert "data.train" in prediction.cannot_tell


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        ({"host": "lop"}, "did you mean 'loop'"),
        ({"host": "loop", "profiler": {"schedule": print}}, "plain values"),
        ({"host": "loop", "loop": {"steps": float("nan")}}, "Out of range float"),
        ("absent.yaml", "absent.yaml"),
        (os.fsdecode(b"caf\xe9.yaml"), "caf"),
        ([], "at least one path"),
    ],
)
def test_bad_input_names_its_cause(job, cause):
    with pytest.raises(profsim.InputError, match=cause):
        profsim.check(job)


def test_the_wheel_is_typed_and_needs_neither_the_checkout_nor_torch():
    assert "site-packages" in profsim.__file__
    assert (Path(profsim.__file__).parent / "py.typed").exists()
    assert profsim_command("--version").stdout.split() == ["profsim", importlib.metadata.version("profsim")]
    assert python("-c", "import profsim, sys; print('torch' in sys.modules)").stdout == "False\n"
