"""Ways to spell a number or a switch. The expression is good anywhere in the program's own file."""

from __future__ import annotations

import json

from programs.draft import Draft, fill


def number(draft: Draft, value: int, stem: str, chance: float = 0.4) -> str:
    is_unknown = value >= 0 and draft.takes_unknown(0.06)
    if not is_unknown and (value < 0 or not draft.maybe(chance)):
        return str(value)
    rng = draft.rng
    name, other, part = draft.name(stem), value + rng.randint(1, 3), rng.randint(0, value)
    draw = rng.random()
    if is_unknown:
        form = draft.form("unknowable_value")
        if ".json" in form["before"]:
            draft.program.files[f"{name}_setting.json"] = json.dumps({"value": value})
    elif draw < 0.22:
        form = draft.form("option")
        names = {"n": name, "flag": name.replace("_", "-"), "v": value, "w": other}
        draft.options.append(fill(form["text"], **names))
        draft.program.args += fill(form.get("words", ""), **names).split()
        return f"args.{name}"
    elif draw < 0.25:
        return told_variable(draft, f"JOB_{name.upper()}", value, other)
    elif draw < 0.3:
        return draft.helper(name.upper(), "$name = $value", value=value)
    else:
        form = draft.form("value" if draw < 0.75 else "value_trap")
    inner = number(draft, value, stem, chance=0.15) if "$v" in form["before"] + form["text"] else ""
    names = {"n": f"{name}_setting", "N": name.upper(), "C": name.title().replace("_", "") + "Config"}
    names.update(v=inner, literal=value, w=other, a=part, b=value - part, outer=draft.outer_scope)
    draft.define(form["before"], **names)
    return fill(form["text"], **names)


def told_variable(draft: Draft, name: str, value: int, default: int) -> str:
    draft.program.forms.add("value: environment, told")
    draft.program.environment[name] = str(value)
    draft.program.facts.append(f"env.{name}={value}")
    return f"int(os.environ.get('{name}', {default}))"


def switch(draft: Draft, is_on: bool, stem: str) -> str:
    name = draft.name(stem)
    if draft.rng.random() < 0.4:
        draft.define(f"{name.upper()} = {is_on}")
        return name.upper()
    form = draft.form("switch")
    draft.options.append(fill(form["text"], n=name))
    draft.program.args += fill(form.get("on" if is_on else "off", ""), n=name).split()
    return f"args.{name}"


def keywords(draft: Draft, arguments: dict[str, str], stem: str) -> str:
    """A call's keyword arguments, written out or through `**`."""
    if not arguments or not draft.maybe(0.25, "** arguments"):
        return ", ".join(f"{key}={value}" for key, value in arguments.items())
    name, kept = draft.name(stem.upper()), draft.rng.randrange(len(arguments))
    written = [f"{key}={value}" for key, value in list(arguments.items())[:kept]]
    packed = ", ".join(f"'{key}': {value}" for key, value in list(arguments.items())[kept:])
    draft.define("$name = {$packed}", name=name, packed=packed)
    return ", ".join([*written, f"**{name}"])
