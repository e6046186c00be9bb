"""Holds the JSON results and exit codes of one build of profsim against an older one's.

    python3 tests/compatibility/compare_builds.py OLD NEW [--jobs N] [--seed N] [--cases CASES.json]...

It checks scenarios/, the corpus, the configs and N random jobs, and gives some of them to `suggest`, `sweep`,
`--why` and `repro`. A difference fails unless corrections.py names it; one in wording is only counted.
"""

import argparse
import collections
import functools
import json
import pathlib
import subprocess
import sys

import corrections
from sample import sample_jobs

ROOT = pathlib.Path(__file__).resolve().parents[2]
WORDING = {"message", "help", "notes", "example", "input_error"}
CHECK = ["check", "-", "--format", "json"]
QUERIES = [
    ["suggest", "--want", "train:6-8"],
    ["suggest", "--want", "step:3-4"],
    ["sweep"],
    ["check", "--why", "train:4", "--why", "val:1"],
]


def answer(value, keep_wording):
    """The result with its unordered lists sorted, and perhaps without its wording."""
    if isinstance(value, list):
        return [answer(item, keep_wording) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {
        key: answer(item, keep_wording) for key, item in value.items() if keep_wording or key not in WORDING
    }
    return kept | {
        key: sorted(kept[key]) for key in ("fix", "set", "notes") if isinstance(kept.get(key), list)
    }


def run(program, arguments, text=None, folder=ROOT):
    done = subprocess.run([program, *arguments], input=text, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout


def result_of(program, arguments, job=None, folder=ROOT):
    code, output = run(program, arguments, json.dumps(job) if job else None, folder)
    return {"exit": code} | (json.loads(output) if output.startswith("{") else {})


@functools.cache
def knows_code(program, code):
    return run(program, ["explain", code])[0] == 0


class Builds:
    """What a correction may ask of the two builds, about the command that is being compared."""

    def __init__(self, programs, arguments, job, folder, has_exit):
        (self.old, self.new), self.arguments, self.job, self.folder = programs, arguments, job, folder
        self.has_exit = has_exit

    def is_old_code(self, code):
        return knows_code(self.old, code)

    def old_answer_for(self, job):
        result = answer(result_of(self.old, self.arguments, job), False)
        return {key: value for key, value in result.items() if self.has_exit or key != "exit"}

    def new_answer_with(self, fix):
        end = self.arguments.index("--") if "--" in self.arguments else len(self.arguments)
        arguments = [*self.arguments[:end], *as_flags(fix), *self.arguments[end:]]
        return result_of(self.new, arguments, self.job, self.folder)


def as_flags(settings):
    return [word for setting in settings for word in ("--set", setting)]


def differences(old, new, path=""):
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            yield from differences(old.get(key), new.get(key), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new)):
            yield from differences(*pair, f"{path}.{index}")
    elif old != new:
        yield f"  {path[1:]}\n    old: {json.dumps(old)[:400]}\n    new: {json.dumps(new)[:400]}"


class Comparison:
    def __init__(self, old, new, shown_count):
        self.programs = [old, new]
        self.shown_count = shown_count
        self.counts = collections.Counter()

    def classify(self, arguments, job, folder, old, new):
        if old == new:
            return "the same"
        if answer(old, True) == answer(new, True):
            return "the same, in another order"
        if answer(old, False) == answer(new, False):
            return "the same, in other words"
        builds = Builds(self.programs, arguments, job, folder, "exit" in old)
        names = corrections.names_for(job or {}, answer(old, False), answer(new, False), builds)
        return "corrected: " + ", ".join(names) if names else "DIFFERENT"

    def compare(self, arguments, job, folder, old, new):
        kind = self.classify(arguments, job, folder, old, new)
        self.counts[kind] += 1
        if kind == "DIFFERENT" and self.counts[kind] <= self.shown_count:
            print(*arguments, json.dumps(job) if job else "")
            print(*differences(answer(old, False), answer(new, False)), sep="\n")

    def command(self, arguments, job=None, folder=ROOT):
        self.compare(
            arguments, job, folder, *(result_of(program, arguments, job, folder) for program in self.programs)
        )

    def jobs(self, jobs):
        """Many jobs in one process. Each one's exit code follows from its result."""
        for first in range(0, len(jobs), 2000):
            chunk = jobs[first : first + 2000]
            text = "".join(json.dumps(job) + "\n" for job in chunk)
            outputs = [run(program, CHECK, text)[1] for program in self.programs]
            old, new = ([json.loads(line) for line in output.splitlines()] for output in outputs)
            if not len(old) == len(new) == len(chunk):
                sys.exit(
                    f"{len(chunk)} jobs got {len(old)} results from the old build and {len(new)} from the new"
                )
            for job, old_result, new_result in zip(chunk, old, new):
                self.compare(CHECK, job, ROOT, old_result, new_result)


def recorded_jobs():
    for path in sorted([*ROOT.glob("tests/corpus/torch-*.jsonl"), ROOT / "tests/hosts/recorded.jsonl"]):
        for record in map(json.loads, path.read_text().splitlines()):
            yield record.get("scenario", record)


def compare_configs(comparison, cases_file, commands):
    for case in json.loads(cases_file.read_text()):
        files = case.get("files", [case.get("file")])
        job = [*files, "--format", "json", *as_flags(case.get("set", [])), *case.get("args", [])]
        for command, *flags in commands:
            comparison.command([command, *flags, *job], folder=cases_file.parent)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("old", type=lambda path: pathlib.Path(path).resolve())
    parser.add_argument("new", type=lambda path: pathlib.Path(path).resolve())
    parser.add_argument("--jobs", type=int, default=2000, help="how many random jobs")
    parser.add_argument(
        "--queries", type=int, default=100, help="how many of them also get the other commands"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=pathlib.Path, action="append", default=[], help="more config cases")
    parser.add_argument("--show", type=int, default=5, help="how many differences to print")
    options = parser.parse_args()

    comparison = Comparison(options.old, options.new, options.show)
    for path in sorted(ROOT.glob("scenarios/**/*.yaml")):
        arguments = ["check", str(path.relative_to(ROOT)), "--format", "json"]
        if run(options.old, arguments)[0] == 2:
            comparison.counts["skipped: a scenario that the old build cannot read"] += 1
        else:
            comparison.command(arguments)
    compare_configs(comparison, ROOT / "tests/configs/files/cases.json", [["check"], *QUERIES])
    for cases_file in options.cases:
        compare_configs(comparison, cases_file.resolve(), [["check"]])
    sampled = sample_jobs(options.seed, options.jobs)
    comparison.jobs([*recorded_jobs(), *sampled])
    for job in sampled[: options.queries]:
        for command, *flags in [["check"], *QUERIES]:
            comparison.command([command, "-", *flags, "--format", "json"], job)
        comparison.command(["repro", "-"], job)

    for kind, count in sorted(comparison.counts.items()):
        print(f"{count:>8,} {kind}")
    return 1 if comparison.counts["DIFFERENT"] else 0


if __name__ == "__main__":
    sys.exit(main())
