"""Loads `profsim record`'s traces with PyTorch's TensorBoard plug-in, which must see what the report says.

Usage: load_in_tensorboard.py REPORT.json
"""

import json
import sys
import tempfile
from pathlib import Path

from torch_tb_profiler.profiler.data import RunProfileData
from torch_tb_profiler.profiler.run_generator import RunGenerator

traces = json.loads(Path(sys.argv[1]).read_text())["traces"]
assert traces, "the report lists no trace"
for trace in traces:
    with tempfile.TemporaryDirectory() as cache:
        data = RunProfileData.parse("worker", None, trace["file"], cache)
    assert data.steps_names == [str(step) for step in trace["steps"]], data.steps_names
    assert data.kernel_stat["count"].sum() == trace["kernel_count"], data.kernel_stat
    has_backward = any("backward" in name for name in data.kernel_stat.index)
    assert has_backward == bool(trace["backward_batches"]), data.kernel_stat
    assert data.has_memcpy_or_memset
    assert data.distributed_info["rank"] == 0
    assert RunGenerator("worker", None, data).generate_run_profile().overview["steps"]["rows"]
print(f"torch-tb-profiler loaded {len(traces)} traces")
