"""Hold `check` on random launch scripts against real bash: beside_bash.py PROFSIM SEED COUNT."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from random_script import ScriptWriter

LEAST_ANSWERED = 0.6


def answer(profsim, *words, folder=None):
    command = [profsim, "check", "--format", "json", *words]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    result = json.loads(run.stdout or "{}")
    if run.returncode == 3:
        return None
    return run.returncode, result.get("error"), result.get("traces")


@functools.cache
def answer_for_flags(profsim, flags):
    return answer(profsim, "--", "torchrun", *flags.split())


def launched(folder, mode):
    """The flags that the stand-in for torchrun was given."""
    log = folder / "launched"
    log.write_text("")
    environment = {"PATH": f"{folder}:/usr/bin:/bin", "MODE": mode, "LAUNCHED": str(log)}
    subprocess.run(["bash", "job.sh"], cwd=folder, env=environment, capture_output=True, timeout=60)
    return log.read_text()


def verdict(profsim, folder, script):
    predicted = answer(profsim, "job.sh", folder=folder)
    if predicted is None:
        return "cannot tell"
    for mode in ["", "a", "job.sh"] if "MODE" in script else [""]:
        flags = launched(folder, mode)
        if predicted != answer_for_flags(profsim, flags):
            print(f"--- with MODE={mode!r} bash launches {flags}but profsim says {predicted}:\n{script}")
            return "wrong"
    return "right"


def main(profsim, seed, count):
    rng, tally = Random(int(seed)), Counter()
    for _ in range(int(count)):
        writer = ScriptWriter(rng)
        script = writer.script()
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            stand_in = '#!/bin/sh\necho "$@" >>"$LAUNCHED"\n'
            for name, text in {**writer.files, "job.sh": script, "torchrun": stand_in}.items():
                (folder / name).write_text(text)
            (folder / "torchrun").chmod(0o755)
            used = [
                f"# {name}\n{text}"
                for name, text in writer.files.items()
                if name in script + "".join(writer.files.values())
            ]
            tally[verdict(os.path.abspath(profsim), folder, "".join([script, *used]))] += 1
    print(f"{tally['right']} right, {tally['cannot tell']} cannot tell, {tally['wrong']} wrong")
    return 1 if tally["wrong"] or tally["right"] < LEAST_ANSWERED * int(count) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
