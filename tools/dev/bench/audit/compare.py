#!/usr/bin/env python3
"""Time `profsim audit` beside json.load on one real PyTorch trace, then audit a 2 GB copy of it.

Usage, with a Python that has PyTorch: compare.py PROFSIM
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

MAKE_TRACE = """
import sys, torch
layer = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.ReLU())
schedule = torch.profiler.schedule(wait=0, warmup=1, active=500)
with torch.profiler.profile(schedule=schedule, record_shapes=True) as profile:
    for _ in range(500):
        layer(torch.ones(4, 8)).sum().backward()
        profile.step()
profile.export_chrome_trace(sys.argv[1])
"""
TIME_JSON_LOAD = """
import json, sys, time
started = time.process_time()
json.load(open(sys.argv[1]))
print(time.process_time() - started)
"""


def write_repeated(seed: bytes, path: Path, size: int) -> int:
    """Write the trace with its events repeated until it has `size` bytes, and return the megabytes."""
    first = seed.index(b"[", seed.index(b'"traceEvents"')) + 1
    last = seed.rindex(b"]")
    with path.open("wb") as file:
        file.write(seed[:last])
        while file.tell() < size:
            file.write(b"," + seed[first:last])
        file.write(seed[last:])
    return path.stat().st_size // 10**6


def audit(profsim: str, path: Path) -> tuple[float, int]:
    """Return the CPU seconds and the peak megabytes of one audit."""
    # GNU time starts the audit afresh; a child of this process would inherit its peak.
    command = ["/usr/bin/time", "-f", "%U %S %M", profsim, "audit", str(path), "--format", "json"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(run.stdout)["traces"][0]["status"] == "ok"
    user, system, peak_kb = run.stderr.split()
    return float(user) + float(system), int(peak_kb) // 1000


def main(profsim: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace.json")
        subprocess.run([sys.executable, "-c", MAKE_TRACE, trace], check=True, stderr=subprocess.DEVNULL)
        seed = trace.read_bytes()

        size = write_repeated(seed, trace, 300 * 10**6)
        peer = size / float(subprocess.check_output([sys.executable, "-c", TIME_JSON_LOAD, trace]))
        print(f"json.load, {size} MB: {peer:.0f} MB/s")
        for wanted in (300 * 10**6, 2 * 10**9):
            size = write_repeated(seed, trace, wanted)
            seconds, peak = audit(profsim, trace)
            rate = size / seconds
            print(f"audit, {size} MB: {rate:.0f} MB/s, {rate / peer:.1f} times json.load, peak {peak} MB")


if __name__ == "__main__":
    main(sys.argv[1])
