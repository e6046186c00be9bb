"""Hold `check` on random launch scripts against real bash: beside_bash.py PROFSIM SEED COUNT.

With PROFSIM alone, the scripts are those of awkward.txt.
"""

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
LEAST_AWKWARD_ANSWERED = 0.3
LAUNCH = (
    "torchrun pretrain_gpt.py --profile --use-pytorch-profiler --train-iters 99"
    " --profile-step-start $N --profile-step-end 90"
)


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


def random_jobs(seed, count):
    rng = Random(int(seed))
    for _ in range(int(count)):
        writer = ScriptWriter(rng)
        yield writer.script(), writer.files


def awkward_jobs():
    for piece in Path(__file__).with_name("awkward.txt").read_text().split("\n\n")[1:]:
        yield "#!/bin/bash\nN=5\n" + piece.replace("LAUNCH", LAUNCH) + "\n", {}


def main(profsim, *seed_and_count):
    tally = Counter()
    for script, files in random_jobs(*seed_and_count) if seed_and_count else awkward_jobs():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            stand_in = '#!/bin/sh\necho "$@" >>"$LAUNCHED"\n'
            for name, text in {**files, "job.sh": script, "torchrun": stand_in}.items():
                (folder / name).write_text(text)
            (folder / "torchrun").chmod(0o755)
            mentions = script + "".join(files.values())
            used = [f"# {name}\n{text}" for name, text in files.items() if name in mentions]
            tally[verdict(os.path.abspath(profsim), folder, "".join([script, *used]))] += 1
    print(f"{tally['right']} right, {tally['cannot tell']} cannot tell, {tally['wrong']} wrong")
    least = LEAST_ANSWERED if seed_and_count else LEAST_AWKWARD_ANSWERED
    return 1 if tally["wrong"] or tally["right"] < least * sum(tally.values()) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
