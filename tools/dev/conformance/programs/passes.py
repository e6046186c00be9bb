"""One pass of a training loop: the work, the profiler's step, and what else happens there."""

from __future__ import annotations

from programs.draft import Draft, fill, lines, under
from programs.holders import Handle
from programs.loops import loop
from programs.profilers import profiler
from programs.values import number

EVERY_OTHER_CALL = """
    def $name(function):
        calls = 0

        def wrapper():
            nonlocal calls
            calls += 1
            if calls % 2 == 0:
                function()
        return wrapper
    """


def work(draft: Draft) -> str:
    form = draft.form("work", plain_chance=0.4)
    parts = [fill(form["text"], name=draft.helper_of(form, "train_step"))]
    while draft.maybe(0.3):
        form = draft.form("bystander")
        suffix = draft.name("_x")
        if "before" in form:
            draft.define(form["before"], u=suffix)
        parts.append(fill(form["text"], u=suffix))
    return lines(*parts)


def validation(draft: Draft, step: str) -> tuple[str, str]:
    """A function's definition, and the call to it."""
    body = lines("model(x).sum()", step if draft.maybe(0.25, "steps in validation") else "")
    name, passes = draft.name("evaluate"), loop(draft, draft.rng.randint(1, 3), body, "val")
    return fill(draft.form("validation")["text"], name=name, loop=passes), f"{name}()"


def module_elsewhere(draft: Draft) -> str:
    """A module that Python finds, and that is not beside the program."""
    skipped = draft.rng.randint(0, 1)
    draft.program.files["vendor/site/monitoring.py"] = "def notify(hook):\n" + "    hook()\n" * (1 + skipped)
    draft.program.environment["PYTHONPATH"] = "vendor/site"
    draft.define("import monitoring")
    return "monitoring"


def one_pass(draft: Draft, handle: Handle, pass_count: int) -> str:
    names = {"work": work(draft), "step": handle.step, "p": handle.variable}
    if draft.maybe(0.04, "nested profiler"):
        inner = under(f"with {profiler(draft).construction}", names["work"])
        names["work"] = lines(
            under(f"if i == {draft.rng.randrange(pass_count)}", inner), under("else", names["work"])
        )
    if draft.takes_unknown(0.8):
        template = draft.form("unknowable_step")["text"]
    elif handle.is_torch_profiler and draft.maybe(0.12):
        template = draft.form("direct_step")["text"]
    else:
        template = draft.form("step", plain_chance=0.35)["text"]
    if "$elsewhere" in template:
        names["elsewhere"] = module_elsewhere(draft)
    if "$k" in template:
        names["k"] = number(draft, draft.rng.choice([2, 2, 3, 4]), "every")
    if "$m" in template:
        names["m"] = number(draft, draft.rng.randint(pass_count // 2, pass_count), "limit")
    if "progress[" in template and draft.is_first("progress"):
        draft.define("progress = {'seen': 0}")
    return fill(template, **names)
