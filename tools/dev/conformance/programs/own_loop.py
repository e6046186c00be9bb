"""A program with a training loop of its own."""

from __future__ import annotations

from programs.data import batches
from programs.draft import Draft, fill, forms_of, lines, under
from programs.holders import Handle, profiled
from programs.loops import loop
from programs.passes import EVERY_OTHER_CALL, one_pass, validation, work
from programs.profilers import profiler, reads
from programs.values import number


def define_model(draft: Draft) -> None:
    draft.define(draft.form("model")["text"])
    draft.define("optimizer = torch.optim.SGD(model.parameters(), lr=0.01)")


def one_epoch(draft: Draft, handle: Handle, pass_count: int) -> str:
    if draft.maybe(0.08):
        names = {"name": draft.name("each_batch"), "step": handle.step, "work": work(draft)}
        data = batches(draft, pass_count, "train")
        return fill(draft.form("whole_loop")["text"], **names, data=data, m=pass_count - 2)
    if draft.maybe(0.03):
        passes = loop(draft, pass_count, work(draft))
        return fill(
            draft.form("hidden_step")["text"], name=draft.name("hook_step"), step=handle.step, loop=passes
        )
    if draft.maybe(0.03, "a step for each epoch"):
        return lines(loop(draft, pass_count, work(draft)), handle.step)
    body = one_pass(draft, handle, pass_count)
    if not draft.maybe(0.3):
        return loop(draft, pass_count, body)
    definition, call = validation(draft, handle.step)
    if not draft.maybe(0.4, "validation inside an epoch"):
        return lines(definition, loop(draft, pass_count, body), call)
    now_and_then = under(f"if i % {number(draft, draft.rng.randint(3, 5), 'eval_every')} == 2", call)
    return lines(definition, loop(draft, pass_count, lines(body, now_and_then)))


def training(draft: Draft, handle: Handle) -> str:
    rng, before = draft.rng, ""
    has_epochs = draft.maybe(0.35, "epochs")
    if draft.maybe(0.04, "a decorator that drops calls"):
        name, decorator = draft.name("sometimes_step"), draft.helper("every_other", EVERY_OTHER_CALL)
        before = under(f"@{decorator}\ndef {name}()", handle.step)
        handle = Handle(handle.variable, f"{name}()", is_torch_profiler=False)
    text = one_epoch(draft, handle, rng.randint(3, 7) if has_epochs else rng.randint(5, 16))
    if has_epochs:
        if draft.maybe(0.1, "return from the epochs"):
            leave = under(f"if epoch == {rng.randint(0, 2)}", "return")
            name, epochs = (
                draft.name("run_epochs"),
                under("for epoch in itertools.count()", lines(text, leave)),
            )
            text = lines(under(f"def {name}()", epochs), f"{name}()")
        else:
            text = under(f"for epoch in range({number(draft, rng.randint(1, 3), 'epochs')})", text)
    text = lines(before, text)
    if draft.maybe(0.35):
        text = fill(
            draft.form("around_training")["text"], name=draft.name("fit"), p=handle.variable, body=text
        )
    return text


def profiled_inside_the_loop(draft: Draft) -> str:
    form = draft.form("inside_the_loop")
    before, body = form.get("before", ""), form["text"]
    made, first = profiler(draft), draft.rng.randint(1, 3)
    last = first + draft.rng.randint(2, 7)
    names = {"p": draft.name("prof"), "make": made.construction, "work": work(draft)}
    names.update(first=number(draft, first, "first_step"), last=number(draft, last, "last_step"))
    passes = loop(draft, last + draft.rng.randint(0, 3), fill(body, **names))
    return lines(fill(before, **names), passes, reads(draft, made, names["p"]) if "$make" in before else "")


def stage(draft: Draft) -> str:
    if draft.maybe(0.12):
        return profiled_inside_the_loop(draft)
    if draft.maybe(0.03, "one profiler around another"):
        return profiled(draft, lambda outer: lines(stage(draft), outer.step))
    return profiled(draft, lambda handle: training(draft, handle))


def compose(draft: Draft) -> str:
    define_model(draft)
    parts = []
    if draft.maybe(0.08, "batches before the profiler"):
        parts.append(loop(draft, draft.rng.randint(1, 3), work(draft)))
    if draft.maybe(0.04, "a call outside any loop"):
        draft.program.plain_batches = False
        parts.append("model(torch.zeros(1, 3))")
    parts.append(stage(draft))
    while draft.maybe(0.12, "several profilers in turn"):
        parts.append(stage(draft))
    text = lines(*parts)
    if draft.maybe(0.05, "RuntimeError caught outside the profiler"):
        return fill(forms_of("around_training")["RuntimeError caught"]["text"], body=text)
    return text
