"""ScheduledProfiler, built from YAML by the real loaders."""

from pathlib import Path

import hydra.utils
import profsim
import pytest
from jobs import Data, Model, batches_in, python
from lightning_utilities.core.imports import RequirementCache
from omegaconf import OmegaConf

CLI_CONFIG = """
trainer:
  max_epochs: 1
  accelerator: cpu
  enable_progress_bar: false
  profiler:
    class_path: profsim.lightning.ScheduledProfiler
    init_args: {dirpath: traces, skip_first: 10, wait: 1, warmup: 1, active: 2, repeat: 1, %s}
"""

HYDRA_CONFIG = """
trainer:
  _target_: lightning.pytorch.Trainer
  max_epochs: 1
  accelerator: cpu
  enable_progress_bar: false
  profiler:
    _target_: profsim.lightning.ScheduledProfiler
    dirpath: traces
    wait: 2
    warmup: 1
    active: 3
    repeat: 2
"""


@pytest.fixture
def run_cli(monkeypatch):
    # conda-forge's typeshed-client is older than jsonargparse asks for, so Lightning would refuse to start.
    is_met = RequirementCache.__bool__
    monkeypatch.setattr(
        RequirementCache, "__bool__", lambda self: "jsonargparse[" in (self.requirement or "") or is_met(self)
    )
    from lightning.pytorch import cli

    def run(text):
        Path("config.yaml").write_text(text)
        monkeypatch.setattr("sys.argv", ["main.py", "fit", "--config", "config.yaml"])
        cli.LightningCLI(Model, Data)

    return run


def test_lightning_cli_builds_it_and_saves_a_config_that_names_it(run_cli):
    run_cli(CLI_CONFIG % "skip_first_wait: false")
    assert batches_in() == ["train:12-13"]
    saved = Path("lightning_logs/version_0/config.yaml").read_text()
    assert "class_path: profsim.lightning.ScheduledProfiler" in saved


def test_lightning_cli_refuses_an_unknown_argument(run_cli, capsys):
    with pytest.raises(SystemExit):
        run_cli(CLI_CONFIG % "activ: 3")
    assert "activ" in capsys.readouterr().err.splitlines()[-1]


def test_lightning_cli_takes_pytorchs_arguments_under_dict_kwargs_alone(run_cli):
    run_cli(CLI_CONFIG % "row_limit: 3, table_kwargs: {header: mine}" + "    dict_kwargs: {use_cuda: false}")
    assert batches_in() == ["train:12-13"]
    for argument in ("use_cuda: false", "activities: null", "on_trace_ready: null"):
        with pytest.raises(SystemExit):
            run_cli(CLI_CONFIG % argument)
        assert profsim.check("config.yaml").error == "unsupported-argument"


def test_hydra_builds_it():
    hydra.utils.instantiate(OmegaConf.create(HYDRA_CONFIG).trainer).fit(Model(), Data())
    assert batches_in() == ["train:3-5", "train:9-11", "val:3-5"]


def test_it_is_a_profiler_of_the_older_package_where_that_is_in_use():
    code = (
        "import pytorch_lightning as pl, profsim.lightning as ours;"
        "print(isinstance(ours.ScheduledProfiler(), pl.profilers.Profiler))"
    )
    assert python("-c", code).stdout == "True\n"


@pytest.mark.parametrize(
    ("config", "traces"),
    [
        (CLI_CONFIG % "use_gzip: true", ["train:12-13"]),
        (HYDRA_CONFIG, ["train:3-5", "train:9-11", "val:3-5"]),
    ],
)
def test_check_predicts_the_same_traces_from_the_same_files(config, traces):
    Path("config.yaml").write_text(config)
    prediction = profsim.check("config.yaml", {"data.train": 20, "data.val": 6})
    assert [span for trace in prediction.traces for span in trace.batches] == traces
