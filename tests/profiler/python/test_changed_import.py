"""Programs that crash, overwrite or lose a trace under PyTorch's profiler, with only the import changed."""

import contextlib
import json
import re
import runpy
import warnings
from pathlib import Path

import pytest
from jobs import SOURCE
from profsim import ProfsimWarning
from profsim._safe import stepper

PROGRAMS = SOURCE / "tests/data/programs"
IMPORTS = {
    r"from torch\.profiler import": "from profsim.torch import",
    r"from torch import profiler as": "import profsim.torch as",
    r"from torch import profiler": "import profsim.torch as profiler",
    r"\btorch\.profiler\.profile\(": "__import__('profsim.torch').torch.profile(",
    r"from (pytorch_lightning|lightning\.pytorch)\.profilers import PyTorchProfiler": (
        "from profsim.lightning import ScheduledProfiler as PyTorchProfiler"
    ),
    r"\bpytorch_lightning\b": "lightning.pytorch",  # this process has already chosen its package
}
LOSSES = {
    "no-trace",
    "job-fails",
    "recorder-misused",
    "nested-profiler",
    "never-stopped",
    "trace-overwritten",
}
LOSSES |= {"output-unused", "profiler-in-loop", "repeat-ignored"}
# The steps in each trace, and what a warning must say.
EXPECTED = {
    "linear_probe.py": ([], "train ended before step 6"),
    "sentiment_bag.py": ([], r"step\(\) was never called"),
    "house_prices.py": ([], "train ended before step 3, and the schedule next records step 4"),
    "segment_tiles.py": ([], "called only once; keep one profiler around the whole loop"),
    "policy_update.py": ([[5], [6], [7]], "called only once"),
    "matrix_factors.py": ([[25, 26]], "has replaced that of train steps 16-17"),
    "keyword_spotter.py": ([[4, 5], [4, 5]], None),
    "late_start.py": ([[2, 3, 4]], r"step\(\) does nothing"),
    "distill.py": ([list(range(8))], None),
    "throughput.py": ([[4, 5, 6, 7, 8]], None),
    "xor_net.py": ([[2, 3]], "tensorboard_trace_handler itself"),
    "inner_timing.py": ([[2, 3, 4, 5]], "another PyTorch profiler"),
    "lit_three_samples.py": ([[6, 7], [14, 15], [22, 23]], None),
    "hf_accumulation.py": ([], "train ended before step 3"),
}
CASES = [
    case
    for case in json.loads((PROGRAMS / "cases.json").read_text())
    if LOSSES & set(case.get("findings", []))
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_it_delivers_or_says_why_not(case, monkeypatch):
    text = (PROGRAMS / case["file"]).read_text()
    if "transformers" in text:
        pytest.importorskip("transformers")
    for old, new in IMPORTS.items():
        text = re.sub(old, new, text)
    Path("program.py").write_text(text)
    monkeypatch.setattr("sys.argv", ["program.py", *case.get("args", [])])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with contextlib.suppress(SystemExit):
            runpy.run_path("program.py", run_name="__main__")
        stepper._stop_at_exit()

    steps, cause = EXPECTED[case["file"]]
    said = "\n".join(str(each.message) for each in caught if each.category is ProfsimWarning)
    assert (
        sorted(json.loads(path.read_text())["profsim"]["steps"] for path in Path().rglob("*.json")) == steps
    )
    assert re.search(cause, said) if cause else said == ""
