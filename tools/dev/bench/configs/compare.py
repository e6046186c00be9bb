"""Time `profsim check` on each sample config, beside `python -c "import lightning"`: compare.py PROFSIM."""

import json
import os
import pathlib
import statistics
import sys
import time

FILES = pathlib.Path(__file__).resolve().parents[4] / "tests/data/configs"


def median_seconds(command: list[str], exit_code: int, run_count: int) -> tuple[float, float]:
    """The wall time and the CPU time of the whole process."""
    wall, cpu = [], []
    silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    for _ in range(run_count):
        started = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=silence), 0)
        wall.append(time.perf_counter() - started)
        cpu.append(usage.ru_utime + usage.ru_stime)
        if os.waitstatus_to_exitcode(status) != exit_code:
            sys.exit(f"{command} did not exit with {exit_code}")
    return statistics.median(wall), statistics.median(cpu)


def main() -> None:
    peer_wall, peer_cpu = median_seconds([sys.executable, "-c", "import lightning"], 0, 3)
    print(f"{'import lightning':30}{peer_wall * 1000:9.1f} ms{peer_cpu * 1000:9.1f} ms of CPU")
    for case in json.loads((FILES / "cases.json").read_text()):
        command = [
            sys.argv[1],
            "check",
            str(FILES / case["file"]),
            *(f"--set={value}" for value in case["set"]),
        ]
        wall, cpu = median_seconds(command, case["exit"], 21)
        ratios = f"1/{peer_wall / wall:.0f} of the time, 1/{peer_cpu / cpu:.0f} of the CPU"
        print(f"{case['file']:30}{wall * 1000:9.1f} ms{cpu * 1000:9.1f} ms of CPU   {ratios}")


if __name__ == "__main__":
    main()
