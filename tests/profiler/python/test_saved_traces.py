"""A trace that has been saved stays where it is, and no rank's takes the place of another's."""

import json
import multiprocessing
import os
import subprocess
import warnings
from pathlib import Path

import fsspec
import pytest
from jobs import Model, loader, trainer
from loops import batch, run, traces_in, window
from profsim import ProfsimWarning
from profsim.lightning import ScheduledProfiler
from profsim.torch import profile, tensorboard_trace_handler

pytestmark = pytest.mark.filterwarnings("error::profsim.ProfsimWarning")


def run_rank(rank, path, variable="RANK", before_export=lambda: None):
    """Its one batch has the rank's number."""

    def handler(done):
        before_export()
        done.export_chrome_trace(path)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(variable, str(rank))
        with profile(on_trace_ready=handler) as prof:
            batch(rank)
    return prof


def batches_by_file(folder):
    found = {}
    for path in Path(folder).iterdir():
        with fsspec.open(path, compression="infer") as file:
            names = [event["name"] for event in json.load(file)["traceEvents"]]
        (found[path.name],) = (int(name.partition(":")[2]) for name in names if name.startswith("batch/"))
    return found


def test_an_export_is_a_copy_of_the_profilers_own_file():
    with profile() as prof:
        run(prof, 2)
    (own,) = Path("profsim_traces").iterdir()
    content = own.read_bytes()
    prof.export_chrome_trace("out/a.json")
    prof.export_chrome_trace(Path("out/b.json.gz"))
    assert traces_in("out") == ["train:0-1 [0, 1]"] * 2
    assert Path("out/a.json").read_text().count('"profsim"') == 1
    assert own.read_bytes() == content


@pytest.mark.parametrize("name", ["trace.json", "run.pt.trace.json.gz", "trace"])
@pytest.mark.parametrize("variable", ["RANK", "SLURM_PROCID", "OMPI_COMM_WORLD_RANK"])
def test_ranks_that_export_to_one_path_each_keep_a_copy(name, variable):
    run_rank(2, f"out/{name}", variable)
    for rank in (0, 1):
        with pytest.warns(ProfsimWarning, match=f"several ranks export to out/{name}"):
            run_rank(rank, f"out/{name}", variable)
    found = batches_by_file("out")
    assert found.pop(name) == 1
    assert sorted(found.values()) == [0, 1, 2]
    stem, _, ending = name.partition(".")
    assert all(copy.startswith(f"{stem}.rank{found[copy]}.") and copy.endswith(ending) for copy in found)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_so_do_ranks_that_export_at_the_same_moment():
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(4)

    def job(rank):
        warnings.simplefilter("ignore")
        for attempt in range(5):
            run_rank(rank, f"{attempt}/trace.json", before_export=barrier.wait)

    ranks = [context.Process(target=job, args=(rank,)) for rank in range(4)]
    for process in ranks:
        process.start()
    for process in ranks:
        process.join()
    for attempt in range(5):
        found = batches_by_file(str(attempt))
        del found["trace.json"]
        assert sorted(found.values()) == [0, 1, 2, 3]


def test_so_do_ranks_on_a_remote_file_system():
    run_rank(0, "memory://ranks/trace.json")
    with pytest.warns(ProfsimWarning, match="several ranks"):
        run_rank(1, "memory://ranks/trace.json")
    contents = fsspec.filesystem("memory").cat("/ranks/trace.rank*").values()
    assert sorted(json.loads(content)["profsim"].get("rank", 0) for content in contents) == [0, 1]


def test_so_do_the_ranks_of_a_trainer(monkeypatch):
    def fit():
        profiler = ScheduledProfiler(on_trace_ready=lambda done: done.export_chrome_trace("out/trace.json"))
        trainer(profiler).fit(Model(), loader(6))

    fit()
    monkeypatch.setattr("lightning.pytorch.Trainer.global_rank", 1)
    with pytest.warns(ProfsimWarning, match="several ranks"):
        fit()
    assert traces_in("out") == ["train:2-4 [2, 3, 4]"] * 3


def test_ranks_with_names_of_their_own_get_no_copies(monkeypatch):
    for rank in range(2):
        run_rank(rank, f"out/{rank}.json")
        monkeypatch.setenv("RANK", str(rank))
        with window(on_trace_ready=tensorboard_trace_handler("tb")) as prof:
            run(prof, 4)
    assert batches_by_file("out") == {"0.json": 0, "1.json": 1}
    assert len(os.listdir("tb")) == 2


def test_a_second_export_never_copies_another_ranks_trace():
    first = run_rank(0, "out/trace.json")
    with pytest.warns(ProfsimWarning, match="several ranks"):
        run_rank(1, "out/trace.json")
    first.export_chrome_trace("again/trace.json")
    assert batches_by_file("again") == {"trace.json": 0}


def test_nor_whatever_else_has_taken_its_files_place():
    prof = run_rank(0, "out/trace.json")
    Path("out/trace.json").write_text("{}")
    with pytest.warns(ProfsimWarning, match="has since been removed or replaced"):
        prof.export_chrome_trace("again.json")
    assert not Path("again.json").exists()


def test_an_export_that_fails_leaves_the_earlier_file(monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    run_rank(0, "out/trace.json")
    content = Path("out/trace.json").read_bytes()
    monkeypatch.setattr("shutil.copyfileobj", full_disk)
    with pytest.warns(ProfsimWarning, match="No space left"):
        run_rank(0, "out/trace.json")
    assert [path.read_bytes() for path in Path("out").iterdir()] == [content]


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE) as reader:
        run_rank(0, "pipe")
        assert Path("pipe").is_fifo() or reader.kill()
        assert json.load(reader.stdout)["profsim"]["steps"] == [0]
