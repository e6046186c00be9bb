"""Run clang-tidy on each unit of a build whose path matches, unless it has passed as it now is.

python3 .ci/tidy.py BUILD_FOLDER CACHE_FOLDER PATTERN
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / ".clang-tidy"
# Each unit includes a folder's sources, so the header filter is what selects them.
TIDY = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", f"--header-filter=^{ROOT}/"]


def whole_text(unit: dict[str, str]) -> bytes:
    """The unit with all that it includes, comments too."""
    words = shlex.split(unit["command"])
    output_at = words.index("-o")
    command = [*words[:output_at], *words[output_at + 2 :], "-E", "-frewrite-includes", "-w"]
    return subprocess.run(command, cwd=unit["directory"], stdout=subprocess.PIPE, check=True).stdout


def fingerprint(*parts: bytes) -> str:
    """It is the same wherever the checkout is."""
    return hashlib.sha256(b"\0".join(parts).replace(bytes(ROOT), b"")).hexdigest()


def main(build_folder: str, cache_folder: str, pattern: str) -> int:
    commands = json.loads(Path(build_folder, "compile_commands.json").read_bytes())
    matching = re.compile(rf"{re.escape(str(ROOT))}/(?=.*\.c(pp|xx)$).*(?:{pattern})")
    # A file that is not there yet is one that the build generates.
    sources = [unit for unit in commands if os.path.exists(unit["file"])]
    units = {unit["file"]: unit for unit in sources if matching.match(unit["file"])}
    version = subprocess.check_output(["clang-tidy", "--version"]).split(b"Host CPU")[0]
    Path(cache_folder).mkdir(parents=True, exist_ok=True)

    def check(unit: dict[str, str]) -> str:
        text, command = whole_text(unit), [*TIDY, "-p", build_folder, unit["file"]]
        if b"rapidjson/document.h" in text:
            # Release 1.1.0 has an error in a template that nothing uses, which a newer clang would report.
            command.append("--extra-arg=-fdelayed-template-parsing")
        commands_text = shlex.join([unit["command"], *command]).encode()
        stamp = Path(cache_folder, fingerprint(version, CONFIG.read_bytes(), commands_text, text))
        if stamp.exists():
            return "unchanged"
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode != 0:
            print(run.stdout + run.stderr, flush=True)
            return "failed"
        stamp.touch()
        return "passed"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, units.values()))
    passed, failed, unchanged = map(results.count, ("passed", "failed", "unchanged"))
    print(f"clang-tidy: {passed} passed, {failed} failed, {unchanged} unchanged since they passed")
    return 1 if failed or not results else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
