"""The same settings, written in the many ways that people write YAML, JSON, TOML and launch scripts."""

import json
import shlex


def comment(random):
    return f"# note {random.randrange(10**6)}" + random.choice(["", ": it's {odd}", ', "é"'])


def trailing(random):
    return "  " + comment(random) if random.random() < 0.2 else ""


def yaml_scalar(random, value):
    if isinstance(value, bool):
        return random.choice([str(value), str(value).lower()])
    if isinstance(value, str):
        is_plain = value[0].isalpha() and not set(value) & set(":#{},")
        return random.choice([value] * 3 * is_plain + [f"'{value}'", json.dumps(value)])
    return json.dumps(value)


def yaml_flow(random, value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {yaml_flow(random, item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(yaml_flow(random, item) for item in value) + "]"
    return yaml_scalar(random, value)


def yaml_lines(random, tree, step, anchors, margin=""):
    lines = []
    for key, value in random.sample(list(tree.items()), len(tree)):
        if random.random() < 0.15:
            lines += [""] * random.randrange(2) + [margin + comment(random)]
        is_map = isinstance(value, dict) and value
        if anchors is not None and margin and random.random() < 0.06:
            name = f"shared{len(anchors)}"
            anchors.append(f"{name}: &{name} {yaml_flow(random, value)}")
            merges = is_map and random.random() < 0.5
            lines.append(f"{margin}{key}:" + (f"\n{margin}{step}<<: *{name}" if merges else f" *{name}"))
        elif is_map and random.random() < 0.8:
            lines += [
                f"{margin}{key}:{trailing(random)}",
                *yaml_lines(random, value, step, anchors, margin + step),
            ]
        elif isinstance(value, list) and value and random.random() < 0.5:
            lines += [
                f"{margin}{key}:",
                *(f"{margin}- {yaml_flow(random, one)}{trailing(random)}" for one in value),
            ]
        else:
            lines.append(f"{margin}{key}: {yaml_flow(random, value)}{trailing(random)}")
    return lines


def as_yaml(random, tree, has_anchors=True):
    anchors = [] if has_anchors else None
    lines = yaml_lines(random, tree, random.choice(["  ", "  ", "    "]), anchors)
    return "\n".join(["---"] * random.randrange(2) + (anchors or []) + lines) + "\n"


def as_json(random, tree):
    return json.dumps(tree, indent=random.choice([None, 2, 4, "\t"])) + "\n"


def as_toml(random, tables):
    head, body = [comment(random)], []
    for name, table in random.sample(list(tables.items()), len(tables)):
        entries = [f"{key}{random.choice([' = ', '='])}{json.dumps(value)}" for key, value in table.items()]
        form = random.random()
        if form < 0.1:
            head.append(f"{name} = {{ {', '.join(entries)} }}{trailing(random)}")
        elif form < 0.2:
            head += [f"{name}.{entry}{trailing(random)}" for entry in entries]
        else:
            body += ["", f"[{name}]{trailing(random)}", *(entry + trailing(random) for entry in entries)]
    return "\n".join(head + body) + "\n"


def as_script(random, program, flags):
    """`flags` maps each name to its value, or None for a switch. Gives the script and its sourced file."""
    variables, groups = [], []
    for name, value in random.sample(list(flags.items()), len(flags)):
        word = shlex.quote(str(value))
        if isinstance(value, int) and random.random() < 0.35:
            variable = f"VALUE{len(variables)}"
            setting = random.choice(
                ["{v}={n}", '{v}="{n}"', "{v}=${{{v}:-{n}}}", "export {v}={n}", "{v}=$(({n} + 0))"]
            )
            variables.append(setting.format(v=variable, n=value) + trailing(random))
            if random.random() < 0.3:
                variables.append(f"mkdir -p run_${variable}")
            word = random.choice([f"${variable}", f'"${{{variable}}}"'])
        joint = "=" if not name.startswith("--") or random.random() < 0.25 else " "
        groups.append(name if value is None else name + joint + word)
    form, inner = (
        random.choice(["line", "lines", "array", "string", "function"]),
        groups[: len(groups) // 2 + 1],
    )
    rest = " ".join(groups[len(inner) :])
    if form == "array":
        launch = (
            "ARGS=(\n"
            + "".join(f"    {one}{trailing(random)}\n" for one in inner)
            + f')\n{program} "${{ARGS[@]}}" {rest}'
        )
    elif form == "string" and not any(set(one) & set("'\"") for one in inner):
        gap = random.choice([" ", "\n    ", " \\\n    "])
        launch = f'ARGS="{gap.join(inner)}"\necho $ARGS\n{program} $ARGS {rest}'
    elif form == "function":
        launch = f"run() {{\n  {program} {' '.join(groups)}\n}}\nrun"
    else:
        launch = (" " if form == "line" else " \\\n  ").join([program, *groups])
    launch = launch.rstrip() + random.choice(["", "", " 2>&1 | cat", "; true"])
    sourced = "\n".join(variables) + "\n" if variables and random.random() < 0.2 else None
    lines = [
        "#!/bin/bash",
        comment(random),
        *(["source ./env.sh"] if sourced else variables),
        launch,
        comment(random),
    ]
    return "\n".join(lines) + "\n", sourced


def as_saved(random, text, is_script):
    """The bytes that some editor would save."""
    if random.random() < 0.15:
        text = text.rstrip("\n")
    form = 1 if is_script else random.random()
    if form < 0.15:
        text = text.replace("\n", "\r\n")
    elif form < 0.2:
        text = "".join(line + random.choice(["\n", "\r\n"]) for line in text.split("\n"))
    return (b"\xef\xbb\xbf" if form < 0.05 else b"") + text.encode()
