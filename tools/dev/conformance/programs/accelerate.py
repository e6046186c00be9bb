"""A loop inside Accelerate's `accelerator.profile()`."""

from __future__ import annotations

from programs import profilers
from programs.draft import Draft, lines, under
from programs.holders import Handle
from programs.own_loop import define_model, training
from programs.values import keywords


def compose(draft: Draft) -> str:
    draft.program.forms.add("Accelerate")
    draft.name("profiler")  # so that a nested one is not the first
    define_model(draft)
    options = {"activities": "['cpu']"}
    if not draft.maybe(0.1, "no schedule"):
        numbers = ", ".join(f"'{key}': {value}" for key, value in profilers.schedule_numbers(draft).items())
        options["schedule_option"] = f"{{{numbers}}}"
    if draft.rng.random() < 0.7:
        options["on_trace_ready"] = profilers.handler(draft)
    if "on_trace_ready" not in options or draft.maybe(0.15):
        draft.program.forms.add("output_trace_dir")
        options["output_trace_dir"] = "'accelerate_traces'"
    made = f"accelerate.ProfileKwargs({keywords(draft, options, 'options')})"
    is_passed_late = draft.maybe(0.3, "ProfileKwargs passed to profile()")
    handlers, late = ("", made) if is_passed_late else (made, "")
    draft.define(
        "accelerator = accelerate.Accelerator(cpu=True, kwargs_handlers=[$handlers])", handlers=handlers
    )
    if draft.maybe(0.6, "accelerator.prepare"):
        draft.define("model, optimizer = accelerator.prepare(model, optimizer)")
    block = under(
        f"with accelerator.profile({late}) as prof",
        training(draft, Handle(draft.name("prof"), "prof.step()")),
    )
    if draft.maybe(0.12, "two blocks"):
        block = under("for _ in range(2)", block)
    return lines(block, "accelerator.print('finished')")
