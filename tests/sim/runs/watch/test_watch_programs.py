"""Programs whose outcomes were recorded with no watch."""

import gzip
import json
import re

import accelerate  # noqa: F401
import lightning  # noqa: F401
import pytest
import transformers.trainer  # noqa: F401
from watching import ROOT, watch_program

FOLDER = ROOT / "tests/data/programs"
CASES = json.loads((FOLDER / "cases.json").read_text())


def labels_on_disk(folder):
    files = [path for path in folder.rglob("*") if path.name.endswith((".json", ".json.gz"))]
    texts = [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files
    ]
    return sorted(sorted(map(int, re.findall(rb'"ProfilerStep#(\d+)"', text))) for text in texts)


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join([case["file"], *case["args"]]))
def test_a_capture_is_what_the_program_does_unwatched(case, tmp_path):
    if "pytorch_lightning" in (FOLDER / case["file"]).read_text():
        pytest.importorskip("pytorch_lightning")
    run, real = watch_program(FOLDER / case["file"], tmp_path, case["args"]), case["observed"]
    steps = [trace["steps"] for trace in real["traces"]]
    assert (run.result["error"], run.result["warnings"]) == (real["error"], real["warnings"])
    assert [trace["steps"] for trace in run.result["traces"]] == steps
    if case["plain_batches"]:
        assert run.batches == [trace["batches"] for trace in real["traces"]]
    if real["error"] != "invalid-state":
        assert labels_on_disk(tmp_path) == sorted(map(sorted, steps))
    codes = set(run.codes) - {"profiling-off"}
    assert not codes if case["healthy"] else codes >= set(case["findings"])
    for finding in run.result["findings"]:
        assert finding["code"] == "profiling-off" or finding["file"].startswith(str(FOLDER))
