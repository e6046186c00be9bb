#!/usr/bin/env python3
"""Hold `profsim check` against what the programs in a folder really did. It needs no PyTorch, and runs none.

The folder's cases.json is as `conform_programs.py --out` writes it, or as in tests/sim/readers/programs.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from command import DEFAULT_PROGRAM, Json, give_up
from compare import may_crash

LONGEST_CHECK_SECONDS = 60
MOST_SHOWN = 10
SWITCH = "--profiling_on"
VERDICTS = ("right", "wrong", "unanswered", "unknowable", "skipped")


def check(profsim: str, folder: Path, case: Json) -> subprocess.CompletedProcess[str]:
    releases = [f"stack.{package}={version}" for package, version in case.get("stack", {}).items()]
    uses_lightning = "Lightning" in case.get("forms", [])
    facts = [*case["set"], *(fact for fact in releases if uses_lightning or "lightning" not in fact)]
    command = [profsim, "check", str(folder / case["file"]), "--format", "json"]
    command += [f"--set={fact}" for fact in facts] + (["--", *case["args"]] if case["args"] else [])
    try:
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=LONGEST_CHECK_SECONDS)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", f"no answer in {LONGEST_CHECK_SECONDS} seconds")


def facts(result: Json, with_batches: bool) -> Json:
    # An exception that the classifier does not know is the program's own.
    error = "program-raises" if result["error"] == "unclassified" else result["error"]
    keys = ("steps", "batches") if with_batches else ("steps",)
    traces = [[trace[key] for key in keys] for trace in result["traces"]]
    return {"error": error, "warnings": result["warnings"], "traces": traces}


def refuted_findings(codes: set[str], case: Json) -> list[str]:
    """Findings beside "cannot tell" claim to hold on every path, so also on the one that was run."""
    error, traces = case["observed"]["error"], case["observed"]["traces"]
    holds = dict.fromkeys(("job-fails", "recorder-misused"), error is not None)
    # These are about one profiler, and a trace does not say which wrote it.
    if case.get("one_profiler"):
        holds["no-trace"] = not any(trace["batches"] for trace in traces)
        holds["step-never-called"] = all(len(trace["steps"]) < 2 for trace in traces)
        holds["output-unused"] = not traces
    return sorted(code for code in codes if not holds.get(code, True))


def refuted_site(result: Json, case: Json, is_first_kept: bool, is_on: bool) -> str:
    """A site's window and errors must be those of the run, wherever the run met its conditions."""
    sites = result.get("sites", [])
    if len(sites) != 1 or not case.get("one_profiler") or sites[0]["steps"] is None:
        return ""
    site, traces = sites[0], case["observed"]["traces"]
    first = traces[0]["steps"] if traces and not case["observed"]["error"] else None
    # A window that is lost or written over leaves a later one first, and the job's end may cut one short.
    if first and is_first_kept and first != site["steps"][: len(first)]:
        return f"the site says {site['steps']}, and the first trace holds {first}"
    if site["steps"] == [] and any(trace["steps"] for trace in traces):
        return "the site says that no window opens"
    was_on = is_on or not any(condition.startswith("the job runs with") for condition in site["conditions"])
    refuted = refuted_findings({finding["code"] for finding in site["findings"]}, case) if was_on else []
    return f"the site reports what did not happen: {refuted}" if refuted else ""


def judge_sites(profsim: str, folder: Path, case: Json, answer: subprocess.CompletedProcess[str]) -> str:
    """With the run's own flags, and then without the one that switched its profiler on."""
    result = json.loads(answer.stdout)
    if "sites" not in result:
        return ""
    losses = {"trace-overwritten", "recording-lost", "empty-trace", "no-trace"}
    # Under Lightning's own profiler the labels count every phase, and are not the schedule's steps.
    is_first_kept = result["host"]["name"] == "script" and not losses & {
        one["code"] for one in result["findings"]
    }
    if "cannot_tell" in result:
        # Then no finding tells of a handler that wrote a later window over the first.
        names_its_files = "export_chrome_trace" in (folder / case["file"]).read_text()
        is_first_kept = is_first_kept and len(case["observed"]["traces"]) > 1 and not names_its_files
    fault = refuted_site(result, case, is_first_kept, is_on=False)
    flags = [word for word in case["args"] if word != SWITCH]
    if fault or flags == case["args"] or "False" in flags:
        return fault
    switched_off = json.loads(check(profsim, folder, {**case, "args": flags}).stdout)
    return refuted_site(switched_off, case, is_first_kept, is_on=True)


def judge_scan(profsim: str, folder: Path, case: Json) -> str:
    """What `scan` says of the program's profiler, with no flag and no fact."""
    command = [profsim, "scan", str((folder / case["file"]).parent), "--format", "json"]
    answer = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=LONGEST_CHECK_SECONDS)
    site, wanted = json.loads(answer.stdout)["sites"][0], case["site"]
    has_error = any(finding["level"] == "error" for finding in site["findings"])
    has_codes = set(wanted["findings"]) <= {finding["code"] for finding in site["findings"]}
    is_right = has_codes and answer.returncode == has_error <= bool(wanted["findings"])
    return "" if is_right and site["steps"] == wanted["steps"] else f"the site is {site}, and not {wanted}"


def judge(case: Json, answer: subprocess.CompletedProcess[str]) -> tuple[str, str]:
    """Return one of VERDICTS, and why. Refusing a program that Python runs is a wrong answer."""
    if answer.returncode not in (0, 1, 3) or not answer.stdout:
        return "wrong", f"exit {answer.returncode}: {answer.stderr.strip()[-300:]}"
    result, observed = json.loads(answer.stdout), case["observed"]
    codes = {finding["code"] for finding in result["findings"]} - {"profiling-off"}
    if "cannot_tell" in result or answer.returncode == 3:
        if refuted := refuted_findings(codes, case):
            return "wrong", f"cannot tell, and yet reports what did not happen: {refuted}"
        return "unanswered" if case["reach"] == "exact" else "unknowable", json.dumps(
            result.get("cannot_tell")
        )
    real, predicted = (facts(each, case["plain_batches"]) for each in (observed, result))
    if real != predicted:
        if may_crash(result) and (observed["error"] == "crash" or observed.get("stale_ranges")):
            return "skipped", "the predicted stale range spoiled the run"
        shown = [
            f"{key}: real {real[key]}, predicted {predicted[key]}"
            for key in real
            if real[key] != predicted[key]
        ]
        return "wrong", "\n  ".join([*shown, observed["message"] or ""]).rstrip()
    if not set(case.get("findings", [])) <= codes or (case.get("healthy") and codes):
        return "wrong", f"findings: wanted {case['findings']}, reported {sorted(codes)}"
    return "right", ""


def show(folder: Path, verdict: str, judged: list[tuple[Json, str]], most_shown: int) -> None:
    """The smallest program of each kind, and the commonest kind first."""
    kinds = defaultdict(list)
    for case, why in sorted(judged, key=lambda each: (folder / each[0]["file"]).stat().st_size):
        kinds[why if verdict == "wrong" else re.sub(r"\S*\.py\S*|`[^`]*`|\d+", "", why)].append((case, why))
    for (case, why), *others in sorted(kinds.values(), key=len, reverse=True)[:most_shown]:
        words = [*(f"--set {fact}" for fact in case["set"]), *(["--", *case["args"]] if case["args"] else [])]
        more = f" (and {len(others)} more)" if others else ""
        print(" ".join([f"{verdict}{more}:", str(folder / case["file"]), *words]) + f"\n  {why}")


def check_folder(folder: Path, options: argparse.Namespace) -> int:
    judged = defaultdict(list)
    for case in json.loads((folder / "cases.json").read_bytes()):
        answer = check(options.profsim, folder, case)
        verdict, why = judge(case, answer)
        fault = judge_scan(options.profsim, folder, case) if "site" in case else ""
        if verdict != "wrong" and (fault := fault or judge_sites(options.profsim, folder, case, answer)):
            verdict, why = "wrong", fault
        judged[verdict].append((case, why))
    for verdict in ("unanswered", "wrong"):
        show(folder, verdict, judged[verdict], options.most_shown)
    counts = Counter({verdict: len(judged[verdict]) for verdict in VERDICTS})
    print("programs: " + ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS))
    knowable_right = sum(case["reach"] == "exact" for case, _ in judged["right"])
    if not any(counts.values()) or knowable_right < options.least_answered * max(
        1, knowable_right + counts["unanswered"]
    ):
        print(f"too few were answered: the least is {options.least_answered:.0%} of those that can be known")
        return 1
    return 1 if counts["wrong"] else 0


def add_checking_options(parser: argparse.ArgumentParser, least_answered: float) -> None:
    parser.add_argument("--profsim", default=DEFAULT_PROGRAM, help="the command (default: tools/run)")
    parser.add_argument(
        "--least-answered",
        type=float,
        default=least_answered,
        help="the share of knowable programs that must get an answer (default: %(default)s)",
    )
    parser.add_argument(
        "--most-shown", type=int, default=MOST_SHOWN, help="of each verdict (default: %(default)s)"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    add_checking_options(parser, least_answered=0.85)
    arguments = parser.parse_args()
    try:
        sys.exit(check_folder(arguments.folder.resolve(), arguments))
    except OSError as error:
        give_up(str(error))
