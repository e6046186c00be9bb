"""The ways in which an answer may differ from the first release's, each by name.

A correction takes the job and both answers, and returns the answers with only that difference taken out.
"""

import copy

NEWEST_RELEASES = {"torchtitan": "0.3.0", "megatron": "0.19.0"}
LOOP = {"loop", "faults.stop_at"}
OWN_KEYS = {
    "loop": LOOP,
    "accelerate": LOOP | {"accelerate"},
    "script": {"script"},
    "lightning": {"trainer", "data", "calls", "callbacks", "resume_epoch", "resume_step"}
    | {"profiler.kind", "faults.stop_at"},
    "torchtitan": {"torchtitan", "resume_step", "validate_every"},
    "torchtune": {"torchtune", "data", "resume_epoch", "validate_every"},
    "megatron": {"megatron", "resume_step", "validate_every"},
}


def without_foreign_keys(job):
    job = copy.deepcopy(job)
    for path in set().union(*OWN_KEYS.values()) - OWN_KEYS[job["host"]]:
        section, _, name = path.rpartition(".")
        (job.get(section, {}) if section else job).pop(name, None)
    return job


def codes(result):
    return [finding["code"] for finding in result.get("findings", [])]


def fixes(result):
    return [setting for finding in result.get("findings", []) for setting in finding.get("fix", [])]


def with_findings(result, keep=lambda finding: True, without=()):
    """With only some of its findings, and without some of their fields."""
    if "findings" not in result:
        return result
    kept = filter(keep, result["findings"])
    return result | {"findings": [{key: each[key] for key in each if key not in without} for each in kept]}


def foreign_keys(job, old, new, builds):
    """Another host's keys are always reported, never change the rest of the answer, and are removed whole."""
    if "host" not in job or without_foreign_keys(job) == job:
        return old, new
    if "ignored-argument" in codes(old) and "ignored-argument" not in codes(new):
        return old, new
    return tuple(
        with_findings(result, lambda finding: finding["code"] != "ignored-argument", ("line", "column"))
        for result in (builds.old_answer_for(without_foreign_keys(job)), new)
    )


def loop_intervals(job, old, new, builds):
    """`resume_step` and `validate_every` had no effect on a loop. The run is that of `loop.resume_step`."""
    if not job and new.get("host", {}).get("name") == "loop" and "resume_step=null" in fixes(old):
        return new, new  # a file, which cannot be rewritten here
    if job.get("host") not in ("loop", "accelerate") or not (
        job.get("resume_step") or job.get("validate_every")
    ):
        return old, new
    meant = without_foreign_keys(job)
    if job.get("resume_step"):
        meant["loop"]["resume_step"] = job["resume_step"]
    run = ["error", "warnings", "timeline", "trace_count", "traces", "why"]
    run += [] if is_safe(job) else ["summary"]  # see safe_in_python
    return tuple({key: result.get(key) for key in run} for result in (builds.old_answer_for(meant), new))


def unused_release(job, old, new, builds):
    """A fix leaves alone the release of a package that the job does not use."""
    old = copy.deepcopy(old)
    for finding in old.get("findings", []):
        if "stack.lightning=null" in finding.get("fix", []) and job.get("host") != "lightning":
            finding["fix"].remove("stack.lightning=null")
    return old, new


def new_findings(job, old, new, builds):
    """A newer finding stands beside the old ones. It may be their cause, and so hold their fix."""
    if all(map(builds.is_old_code, codes(new))):
        return old, new
    return tuple(
        with_findings(result, lambda finding: builds.is_old_code(finding["code"]), ("fix", "caused_by"))
        | {"exit": None}
        for result in (old, new)
    )


def fix_avoids_new_finding(job, old, new, builds):
    """A fix that would leave the job with a newer finding gives way to another, or to none."""
    if codes(old) != codes(new):
        return old, new
    old = copy.deepcopy(old)
    for before, after in zip(old.get("findings", []), new.get("findings", [])):
        if "fix" not in before or before["fix"] == after.get("fix"):
            continue
        if not all(map(builds.is_old_code, codes(builds.new_answer_with(before["fix"])))):
            del before["fix"]
            before |= {"fix": after["fix"]} if "fix" in after else {}
    return old, new


def script_read_whole(job, old, new, builds):
    """A script that reads each round has no partial summary, and one that accumulates no long trace."""
    gone = {"summary-is-partial", "long-trace"} & (set(codes(old)) - set(codes(new)))
    if not gone or new.get("host", {}).get("name") != "script":
        return old, new
    return with_findings(old, lambda finding: finding["code"] not in gone), new


def fix_reads_each_round(job, old, new, builds):
    """Since reading each round is no longer a finding, a fix that leaves a script doing so may now win."""
    if job.get("host") != "script" or job["script"].count("key_averages") < 2:
        return old, new
    return tuple(with_findings(result, without=("fix",)) for result in (old, new))


def is_safe(job):
    return job.get("profiler", {}).get("policy") == "safe"


def safe_arguments(job, old, new, builds):
    """The safe profilers obey emit_nvtx and export_to_chrome=False, so neither writes a trace."""
    arguments = job["profiler"].get("extra_arguments", ()) if is_safe(job) else ()
    is_obeyed = "emit_nvtx" in arguments or arguments == {"export_to_chrome": False}
    return (new, new) if is_obeyed and not new.get("traces") else (old, new)


def safe_in_python(job, old, new, builds):
    """The safe policy is Python's profilers too, with their summary, remedies and scripts from `repro`."""
    if not is_safe(job):
        return old, new
    if set(new) == {"exit"} and (old["exit"], new["exit"]) == (3, 0):
        return new, new
    return tuple(
        with_findings(result, lambda finding: finding["code"] != "summary-is-partial", ("fix",))
        | {"summary": None}
        for result in (old, new)
    )


def python_source(job, old, new, builds):
    """Python source was not read at all."""
    return (new, new) if new.get("host", {}).get("read_as") == "python" else (old, new)


def long_jobs(job, old, new, builds):
    """A job that repeats itself is no longer past the budget, however long it is."""
    was_over_budget = old.get("cannot_tell") == {} and (old.get("truncated") or new.get("endless"))
    return (new, new) if was_over_budget and "cannot_tell" not in new else (old, new)


def newest_release(job, old, new, builds):
    """A job that pins no release of its trainer is on the newest, which has moved on."""
    before, after = (result.get("host", {}) for result in (old, new))
    name = after.get("name") or job.get("host")
    if name not in NEWEST_RELEASES or name in job.get("stack", {}) or (before and before == after):
        return old, new
    if job:
        pinned = job | {"stack": job.get("stack", {}) | {name: NEWEST_RELEASES[name]}}
        answers = builds.old_answer_for(pinned), new
        return tuple(with_findings(result, without=("line", "column")) for result in answers)
    # A file cannot be rewritten here, so what the release decides is left out.
    return tuple(
        with_findings(result, without=("fix", "paste")) | {"host": {}, "files": None} for result in (old, new)
    )


def newest_release_named(job, old, new, builds):
    """The report, and a fix that updates the trainer, name that newest release."""
    name = job.get("host")
    if name not in NEWEST_RELEASES:
        return old, new
    old, new = copy.deepcopy((old, new))
    for result in (old, new):
        if name not in job.get("stack", {}):
            result.get("host", {}).pop("version", None)
        for finding in result.get("findings", []):
            if "fix" in finding:
                finding["fix"] = [each for each in finding["fix"] if not each.startswith(f"stack.{name}=")]
    return old, new


def repro_leaves_out_keys(job, old, new, builds):
    """`repro` refused a job for a key that has no effect on it."""
    is_now_written = builds.arguments[0] == "repro" and (old, new) == ({"exit": 3}, {"exit": 0})
    return (new, new) if is_now_written else (old, new)


def suggest_keeps_arguments(job, old, new, builds):
    """A suggestion leaves an ignored argument in the user's file, and reports it."""
    if "profiler.extra_arguments=null" not in old.get("set", []) or "ignored-argument" not in codes(new):
        return old, new
    settings = [each for each in old["set"] if each != "profiler.extra_arguments=null"]
    return old | {"set": settings}, with_findings(new, lambda finding: finding["code"] != "ignored-argument")


def unearned_answer(job, old, new, builds):
    """A config was answered, or refused as a scenario, though its trainer or one of its keys is unknown."""
    is_config = not job and not any(argument.startswith("scenarios/") for argument in builds.arguments)
    return (new, new) if is_config and new["exit"] == 3 != old["exit"] else (old, new)


def fix_is_an_edit(job, old, new, builds):
    """`paste` was a snippet that had not been simulated, and is now the new lines of an edit that was."""

    def without_edit(result):
        if isinstance(result, list):
            return [without_edit(item) for item in result]
        if not isinstance(result, dict):
            return result
        left_out = {"paste", "arguments", "gives_up", "by_hand"}
        if not job and "refused=null" in result.get("fix", []):
            left_out.add("fix")
        return {key: without_edit(item) for key, item in result.items() if key not in left_out}

    return without_edit(old), without_edit(new)


CORRECTIONS = [
    fix_is_an_edit,
    unearned_answer,
    newest_release,
    long_jobs,
    python_source,
    safe_arguments,
    loop_intervals,
    foreign_keys,
    unused_release,
    script_read_whole,
    new_findings,
    fix_avoids_new_finding,
    fix_reads_each_round,
    safe_in_python,
    newest_release_named,
    repro_leaves_out_keys,
    suggest_keeps_arguments,
    # Again, since some of those above ask the old build anew.
    fix_is_an_edit,
]


def names_for(job, old, new, builds):
    """The corrections that together explain the difference, or none if they do not."""
    names = []
    for correction in CORRECTIONS:
        corrected = correction(job, old, new, builds)
        if corrected != (old, new):
            names.append(correction.__name__)
        old, new = corrected
        if old == new:
            return names
    return []
