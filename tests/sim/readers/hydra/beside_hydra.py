"""Hold `check` on random trees of configs against real Hydra: beside_hydra.py PROFSIM SEED COUNT.

The right answer is the one for the single file that Hydra composes, value for value.
"""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from random import Random

import hydra
from omegaconf import OmegaConf
from omegaconf.errors import InterpolationToMissingValueError
from random_tree import TreeWriter

LEAST_ANSWERED = 0.8  # of the jobs that have an answer once Hydra has composed them
REFUSED = "refused"
PROGRAM = '@hydra.main(version_base="1.3", config_path="conf", config_name="main")\ndef main(config): ...\n'


def answer(profsim, folder, *words):
    """REFUSED if it says that Hydra would stop, and None for any other "cannot tell"."""
    command = [profsim, "check", "--format", "json", "--show-config", "--set", "data.train=1000", *words]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    if run.returncode == 2 or "Hydra stops" in run.stdout:
        return REFUSED
    if run.returncode == 3:
        return None
    result = json.loads(run.stdout)
    values = {row["key"]: row["value"] for row in result["config"]}
    return run.returncode, result["error"], result["traces"], values


def composed_by_hydra(folder, overrides):
    """As `--cfg job` prints it, resolved if it can be; None if Hydra stops."""
    try:
        with warnings.catch_warnings(), hydra.initialize_config_dir(str(folder), version_base="1.3"):
            warnings.simplefilter("ignore")
            config = hydra.compose("main", overrides)
    except (hydra.errors.HydraException, ValueError, TypeError, AssertionError):
        return None
    try:
        return OmegaConf.to_yaml(OmegaConf.to_container(config, resolve=True))
    except (InterpolationToMissingValueError, ValueError):
        return OmegaConf.to_yaml(config)


def verdict(profsim, folder, overrides, through_script):
    if through_script:
        (folder / "train.py").write_text(PROGRAM)
        quoted = ['"' + override.replace("$", "\\$") + '"' for override in overrides]
        (folder / "job.sh").write_text(" ".join(["python", "train.py", *quoted]))
    predicted = answer(
        profsim, folder, *(["job.sh"] if through_script else ["conf/main.yaml", "--", *overrides])
    )
    flat = composed_by_hydra(folder / "conf", overrides)
    if flat is None:
        return "both refuse" if predicted in (None, REFUSED) else "wrong"
    (folder / "flat.yaml").write_text(flat)
    right = answer(profsim, folder, "flat.yaml", "--host", "hydra")
    if predicted is None:
        return "unsettled" if right in (None, REFUSED) else "cannot tell"
    return "right" if predicted == right else "wrong"


def main(profsim, seed, count):
    tally = Counter()
    for index in range(int(count)):
        files, overrides = TreeWriter(Random(f"{seed}/{index}")).job()
        with tempfile.TemporaryDirectory() as scratch:
            for name, text in files.items():
                path = Path(scratch, "conf", name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
            found = verdict(os.path.abspath(profsim), Path(scratch), overrides, index % 4 == 3)
        tally[found] += 1
        if found == "wrong":
            print(f"--- tree {index} is wrong with {overrides}:")
            print("".join(f"## {name}\n{text}" for name, text in files.items()))
    print(
        f"{tally['right']} right, {tally['cannot tell']} cannot tell, {tally['wrong']} wrong; "
        f"{tally['both refuse']} refused by Hydra too, {tally['unsettled']} open even once composed"
    )
    answerable = tally["right"] + tally["cannot tell"]
    return 1 if tally["wrong"] or tally["right"] < max(LEAST_ANSWERED * answerable, int(count) / 4) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
