"""Time `profsim scan` on checkouts of real projects, beside `python -m compileall` on the same files.

compare.py PROFSIM CHECKOUT...
"""

import os
import pathlib
import statistics
import subprocess
import sys
import tempfile

ROUNDS = 3


def cost(command: list[str], checkout: str) -> tuple[float, float]:
    """The CPU seconds of the command and its children, and the megabytes of the largest of them."""
    with tempfile.TemporaryDirectory() as bytecode:
        environment = {**os.environ, "PYTHONPYCACHEPREFIX": bytecode} if "compileall" in command else None
        process = subprocess.Popen(
            command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
    # A scan exits with 1 for a finding and with 3 for a file that it could not read.
    if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
        sys.exit(f"{' '.join(command)} failed in {checkout}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(profsim: str, *checkouts: str) -> None:
    if not checkouts:
        sys.exit("give the folder of one checkout or more")
    scan, peer = [os.path.abspath(profsim), "scan"], ["python3", "-m", "compileall", "-q", "."]
    for checkout in checkouts:
        scans, peers = zip(*((cost(scan, checkout), cost(peer, checkout)) for _ in range(ROUNDS)))
        seconds, peer_seconds = (statistics.median(run[0] for run in runs) for runs in (scans, peers))
        print(
            f"{pathlib.Path(checkout).name}: {seconds:.1f} s of CPU, {seconds / peer_seconds:.1f} times",
            f"compileall's {peer_seconds:.1f} s; the largest process {max(run[1] for run in scans):.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
