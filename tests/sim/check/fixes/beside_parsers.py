"""Hold `--fix` on random jobs against its report, and against PyYAML, json, tomllib, ast, bash and patch:

beside_parsers.py PROFSIM SEED COUNT
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import tomllib
import yaml
from layouts import as_saved
from random_jobs import KINDS

SHARES = [3, 3, 3, 3, 2, 1, 3, 2, 1]
LEAST_CHANGED = 0.5
# What a fix is for. Any other setting must come through it as it was, or be named as given up.
WINDOW_KEYS = re.compile(
    r"\b(schedule|wait|warmup|active|repeat|skip_first|policy|handler|acc_events|class_path|_target_|profiler|"
    r"profile|use-pytorch-profiler|profile-step-(start|end)|enable_profiling|profile_freq|profiler_(warmup|active|"
    r"repeat|steps|steps_start)|enabled|(wait|warmup|active)_steps|num_cycles|\w+_iterations|script|step_call)$"
    r"|\.schedule\.(init_args\.)?\w+$"
)
RUN_KEYS = {
    "steps",
    "train-iters",
    "epochs",
    "max_epochs",
    "num_sanity_val_steps",
    "limit_val_batches",
    "pause",
}
# The fix's own words must ask for these.
NAMED_KEYS = {
    "torch_profiler_dir": "torch_profiler_dir|turn it on|suggest",
    "with_stack": "dict_kwargs",
    "profiler_warmpu": "write 'profiler_warmup'",
}


def flattened(value, path=""):
    if isinstance(value, str) and value.startswith("{"):
        value = json.loads(value)
    if not isinstance(value, dict):
        return {path: value}
    return {
        name: leaf for key, item in value.items() for name, leaf in flattened(item, f"{path}.{key}").items()
    }


def run_script(folder):
    """The words of each program that real bash starts."""
    with tempfile.TemporaryDirectory() as stubs:
        for name in ("torchrun", "python", "vllm", "mkdir"):
            Path(stubs, name).write_text(f'#!/bin/sh\n(printf "%s\\t" {name} "$@"; echo) >>{stubs}/log\n')
            Path(stubs, name).chmod(0o755)
        subprocess.run(
            ["bash", "job.sh"],
            cwd=folder,
            env={"PATH": f"{stubs}:/usr/bin:/bin"},
            capture_output=True,
            check=True,
        )
        return [line.split("\t")[:-1] for line in Path(stubs, "log").read_text().splitlines()]


def script_settings(folder):
    *others, launch = run_script(folder)
    words = [part for word in launch for part in (word.split("=", 1) if word.startswith("--") else [word])]
    flags, name = {"others": others}, "program"
    for word in words:
        if word.startswith("--"):
            name = word[2:]
            flags[name] = ""
        else:
            flags[name] = f"{flags.get(name, '')} {word}".strip()
    return flattened(flags)


def python_settings(code):
    """Each call's keywords, and in order every statement that does not drive the profiler."""
    settings, statements = {}, []
    for node in ast.walk(tree := ast.parse(code)):
        for keyword in getattr(node, "keywords", []):
            settings[f".{keyword.arg}"] = ast.unparse(keyword.value)
    for node in sorted(
        (one for one in ast.walk(tree) if isinstance(one, ast.stmt)), key=lambda one: one.lineno
    ):
        line = ast.unparse(node).split("\n")[0]
        if "export_chrome_trace" in line and isinstance(node, ast.Expr):
            settings[".export_chrome_trace"] = line
        elif not re.search(r"prof\b|[pP]rofiler|PAUSE|Trainer", line):
            statements.append(line)
    settings[".handler"] = settings.pop(".on_trace_ready", None)
    return settings | {".statements": statements}


def code_of(path):
    text = path.read_text("utf-8-sig")
    return (
        "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        if path.suffix == ".ipynb"
        else text
    )


def settings_in(folder, name):
    path = folder / name
    if path.suffix == ".sh":
        return script_settings(folder) if name == "job.sh" else {}
    if path.suffix in (".py", ".ipynb"):
        return python_settings(code_of(path))
    return flattened(
        {".yaml": yaml.safe_load, ".json": json.loads, ".toml": tomllib.loads}[path.suffix](code_of(path))
    )


def profsim_json(profsim, folder, words):
    run = subprocess.run([profsim, *words, "--format", "json"], cwd=folder, capture_output=True, text=True)
    assert run.returncode in (0, 1, 3), f"{words} exits {run.returncode}: {run.stderr}"
    return json.loads(run.stdout)


def require_as_reported(report, again, wanted):
    traces = [trace["batches"] for trace in again["traces"]]
    if wanted:
        assert [wanted] in traces and report["traces"] == again["traces"], f"it now gives {traces}"
        assert "error" not in [finding["level"] for finding in again["findings"]]
        return
    fixed = report["edit"]["fixed"]
    assert not {one["code"] for one in fixed} & {one["code"] for one in again["findings"]} - {"job-fails"}
    said = fixed[-1]["help"].split(". Or ")[0].partition("Simulated: ")[2]
    if promise := re.match(r"([\d,]+) traces? \((.*?)\)", said):
        assert int(promise[1].replace(",", "")) == again["trace_count"], f"{said!r}, but it gives {traces}"
        assert [", ".join(one) or "no batch" for one in traces[:3]] == promise[2].split("; ")[
            :3
        ] or [] in traces, said
    left = set(filter(None, said.partition("it would still have ")[2].split(", ")))
    assert (
        left == {one["code"] for one in again["findings"] if "caused_by" not in one}
        or again["trace_count"] is None
    )


def require_nothing_else(before, after, name, edit, words):
    old, new = settings_in(before, name), settings_in(after, name)
    for key in old.keys() | new.keys():
        if old.get(key, ...) == new.get(key, ...):
            continue
        last = key.rpartition(".")[2]
        is_named = any(re.match(r"(\w+\.)?(\w*)", one)[2] in key.split(".") for one in edit["gives_up"])
        is_asked_for = last in NAMED_KEYS and re.search(NAMED_KEYS[last], words)
        is_for_window = WINDOW_KEYS.search(key) and not re.match(r"\.(model|shared)", key)
        assert last not in RUN_KEYS, f"{key} changes the run"
        assert is_for_window or is_named or is_asked_for, f"{key} went from {old.get(key)} to {new.get(key)}"
    old_text, new_text = (before / name).read_bytes(), (after / name).read_bytes()
    assert sorted(re.findall(rb"# note \d+", old_text)) == sorted(re.findall(rb"# note \d+", new_text)), (
        "a comment is lost"
    )
    assert set(re.findall(rb"\r?\n", new_text)) <= set(re.findall(rb"\r?\n", old_text) or [b"\n"]), (
        "line ends differ"
    )
    assert old_text.startswith(b"\xef\xbb\xbf") == new_text.startswith(b"\xef\xbb\xbf")


def try_job(profsim, random, kind, root):
    job, before, after = kind(random), root / "before", root / "after"
    for name, text in job.files.items():
        (before / name).parent.mkdir(parents=True, exist_ok=True)
        (before / name).write_bytes(as_saved(random, text, name.endswith(".sh")))
    shutil.copytree(before, after)
    main, mode = after / job.given[0], random.choice([0o644, 0o600, 0o755])
    main.chmod(mode)
    if is_link := random.random() < 0.1:
        main.symlink_to(main.rename(root / f"target{main.suffix}"))
    words = [*job.given, *(word for setting in job.settings for word in ("--set", setting))]
    first = random.randint(2, 7)
    wanted = f"train:{first}-{first + random.randint(1, 3)}" if random.random() < 0.35 else None
    command = [*(["suggest", "--want", wanted] if wanted else ["check"]), *words]
    diff = profsim_json(profsim, after, [*command, "--diff"])["edit"]["diff"]
    report = profsim_json(profsim, after, [*command, "--fix"])
    edit = report["edit"]
    assert main.is_symlink() == is_link and main.stat().st_mode & 0o777 == mode
    assert sorted(path.relative_to(after) for path in after.rglob("*")) == sorted(
        path.relative_to(before) for path in before.rglob("*")
    )
    if edit["written"]:
        require_as_reported(report, profsim_json(profsim, after, ["check", *words]), wanted)
        paste, (name, *others) = report.get("paste", "# and remove"), job.files
        if not others and name.endswith((".yaml", ".json", ".toml")) and "# and remove" not in paste:
            overlay = root / ("paste.toml" if name.endswith(".toml") else "paste.yaml")
            overlay.write_text(paste)
            laid_over = profsim_json(profsim, before, ["check", name, overlay, *words[1:]])
            assert laid_over["traces"] == report["traces"], (
                f"laid over the file, this does otherwise: {paste}"
            )
        said = "suggest dict_kwargs" if wanted else " ".join(one["help"] for one in edit["fixed"])
        for name in job.files:
            require_nothing_else(before, after, name, edit, said)
        subprocess.run(["patch", "-p0", "--binary", "-s", "-F0"], cwd=before, input=diff.encode(), check=True)
    assert all((before / name).read_bytes() == (after / name).read_bytes() for name in job.files), (
        "not the diff's change"
    )
    by_hand = [one["by_hand"] for one in [report, *report.get("findings", [])] if "by_hand" in one]
    if by_hand:
        print(f"{root.name} is left to the user: {by_hand[0]}", flush=True)
    return "changed" if edit["written"] else "by hand" if by_hand else "no fix"


def main(profsim, seed, count):
    tally = Counter()
    for index in range(int(seed), int(seed) + int(count)):
        random = Random(index)
        kind = KINDS[index] if index < len(KINDS) else random.choices(KINDS, SHARES)[0]
        root = Path(tempfile.mkdtemp(prefix=f"fix-{index}-{kind.__name__}-"))
        try:
            tally[kind.__name__, try_job(os.path.abspath(profsim), random, kind, root)] += 1
            shutil.rmtree(root)
        except (
            AssertionError,
            subprocess.CalledProcessError,
            ValueError,
            SyntaxError,
            yaml.YAMLError,
        ) as error:
            tally[kind.__name__, "wrong"] += 1
            print(f"{root}: {error!r}", flush=True)
    for kind in KINDS:
        print(
            kind.__name__,
            {outcome: number for (name, outcome), number in sorted(tally.items()) if name == kind.__name__},
        )
    totals = Counter(outcome for _, outcome in tally.elements())
    print(dict(totals))
    return 1 if totals["wrong"] or totals["changed"] < LEAST_CHANGED * int(count) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
