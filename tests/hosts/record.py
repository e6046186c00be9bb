"""Run scenarios for real, and print each as a line of JSON with what happened as its `expect` block.

python record.py FILE...      scenario files; one whose own `expect` differs is named, and fails the run
python record.py SEED COUNT   COUNT random scenarios for each host
"""

import itertools
import json
import logging
import os
import pathlib
import sys
import tempfile
import warnings

import jobs
import sample
import torch
import yaml

ERRORS = {
    "injected failure": "injected-failure",
    "Invalid profiler schedule": "invalid-schedule",
    "already saved": "trace-already-saved",
    "must be initialized": "no-profile",
}


def watch_recorder(on_misuse):
    """Ends the run at the first recorder call that is out of order, since PyTorch may segfault past it."""
    order = ["prepare_trace", "start_trace", "stop_trace"]
    due = itertools.cycle(order)

    def watched(name, method):
        return lambda profiler: method(profiler) if next(due) == name else on_misuse()

    for name in order:
        setattr(torch.profiler.profile, name, watched(name, getattr(torch.profiler.profile, name)))


def read_trace(path):
    events = [event for event in json.loads(path.read_text())["traceEvents"] if event.get("ph") == "X"]
    names = [event["name"] for event in sorted(events, key=lambda event: event["ts"])]
    batches = [name.split("/")[1:] for name in names if name.startswith("batch/")]
    spans = []
    for (phase, _), run in itertools.groupby(
        enumerate(batches), lambda item: (item[1][0], int(item[1][1]) - item[0])
    ):
        indices = [batch[1] for _, batch in run]
        spans.append(f"{phase}:{indices[0]}" + (f"-{indices[-1]}" if len(indices) > 1 else ""))
    steps = [int(name.split("#")[1]) for name in names if name.startswith("ProfilerStep#")]
    return min((event["ts"] for event in events), default=0), {"batches": spans, "steps": steps}


def run_child(scenario):
    def finish(error):
        pathlib.Path("error").write_text(json.dumps(error))
        os._exit(0)

    watch_recorder(lambda: finish("invalid-state"))
    batches = jobs.Batches(scenario)
    try:
        jobs.JOBS[scenario["host"]](scenario, batches)
    except Exception as error:
        bare = "no-profile" if isinstance(error, AssertionError) and not str(error) else repr(error)
        finish(next((code for text, code in ERRORS.items() if text in str(error)), bare))
    finish(None)


def observe(scenario):
    """Returns the outcome, or None if the process died, as a stale range can make it."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        if (child := os.fork()) == 0:
            os.chdir(folder)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            run_child(scenario)
        if os.waitpid(child, 0)[1] != 0:
            return None
        traces = sorted(map(read_trace, folder.rglob("*.json")), key=lambda found: found[0])
        return {"error": json.loads((folder / "error").read_text()), "traces": [trace for _, trace in traces]}


def agrees(expected, seen):
    traces = expected.get("traces", seen["traces"])
    return (
        expected.get("error") == seen["error"]
        and expected.get("trace_count", len(traces)) == len(seen["traces"])
        and all(trace.items() <= real.items() for trace, real in zip(traces, seen["traces"], strict=True))
    )


def main(arguments):
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1).step()  # pays its lazy imports once
    if arguments[0].isdigit():
        scenarios = sample.scenarios(*map(int, arguments))
    else:
        scenarios = [yaml.safe_load(pathlib.Path(path).read_text()) for path in arguments]
    failures = 0
    for scenario in scenarios:
        seen = observe(scenario)
        if "expect" in scenario and not (seen and agrees(scenario["expect"], seen)):
            print(f"{scenario['name']} differs: {seen}", file=sys.stderr)
            failures += 1
        if seen:
            stack = {**scenario.get("stack", {}), "torch": torch.__version__}
            print(json.dumps({**scenario, "stack": stack, "expect": seen}, separators=(",", ":")), flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
