import pytest
import torch
from torch.profiler import profile, schedule, tensorboard_trace_handler

pytest.importorskip("profsim.pytest_plugin")

SCENARIO = """\
host: loop
loop: {steps: %s}
profiler: {schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}, handler: tensorboard}
expect: {traces: [{batches: ["train:2-3"]}]}
"""
MODEL = torch.nn.Linear(2, 1)


def wrapper(folder):
    return profile(
        schedule=schedule(wait=1, warmup=1, active=2, repeat=1),
        on_trace_ready=tensorboard_trace_handler(folder),
    )


def train(prof, batch_count):
    with prof:
        for _ in range(batch_count):
            MODEL(torch.ones(2)).backward()
            prof.step()


def test_the_fixture_gives_each_blocks_batches_and_leaves_torch_as_it_was(profsim_watch, tmp_path):
    before = dict(vars(profile)), torch.nn.Module.__call__, torch.profiler.schedule
    with profsim_watch() as whole:
        train(wrapper(tmp_path), 6)
    with profsim_watch() as short:
        train(wrapper(tmp_path), 3)
    assert (whole.batches, whole.traces[0].steps, whole.findings) == ([["train:2-3"]], [2, 3], [])
    assert (short.batches, short.findings) == ([["train:2"]], ["short-trace"])
    assert f"{__file__}:" in repr(short)
    assert "repeat: 3" in short.path.read_text()
    assert before == (dict(vars(profile)), torch.nn.Module.__call__, torch.profiler.schedule)


def test_a_call_that_may_crash_fails_the_test_instead(profsim_watch):
    with pytest.raises(pytest.fail.Exception, match="nested-profiler"), profsim_watch(), profile(), profile():
        pass
    assert not torch._C._autograd._profiler_enabled()


def test_a_profiler_from_before_the_block_is_not_taken_for_none(profsim_watch, tmp_path):
    early = wrapper(tmp_path)
    with pytest.raises(pytest.fail.Exception, match="inside the"), profsim_watch():
        train(early, 6)


class Outcomes(dict):
    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            self[report.nodeid] = report.longreprtext


def run_pytest(folder, *flags):
    outcomes = Outcomes()
    pytest.main([str(folder), "--rootdir", str(folder), "-q", "-p", "no:cacheprovider", *flags], [outcomes])
    return outcomes


def test_scenario_files_are_tests_and_other_files_are_not(tmp_path):
    (tmp_path / "holds.yaml").write_text("name: one window\n" + SCENARIO % 9)
    (tmp_path / "differs.yml").write_text(SCENARIO % 3)
    (tmp_path / "misspelt.yaml").write_text(SCENARIO % "many")
    (tmp_path / "lines.jsonl").write_text(
        '{"host": "loop", "loop": {"steps": 1}, "expect": {"traces": []}}\n' * 2
    )
    (tmp_path / "service.yaml").write_text("host: loop.example\nexpect: 200\n")
    outcomes = run_pytest(tmp_path)
    assert sorted(name for name, problem in outcomes.items() if not problem) == [
        "holds.yaml::one window",
        "lines.jsonl::1",
        "lines.jsonl::2",
    ]
    assert "expect.traces differs" in outcomes["differs.yml::differs"]
    assert "misspelt.yaml:2:" in outcomes["misspelt.yaml::misspelt"]
    assert len(outcomes) == 5
    assert list(run_pytest(tmp_path, "-o", "profsim_scenarios=*.yml")) == ["differs.yml::differs"]
