"""Templates spell each name in full. This adds a file's imports, in random styles, and respells to suit."""

from __future__ import annotations

import re
from random import Random

# Each module, and what people call it.
ALIASES = {
    "torch.profiler": "tp",
    "torch.utils.data": "tud",
    "lightning.pytorch.profilers": "pl_profilers",
    "transformers": "hf",
    "accelerate": "acc",
    "contextlib": "ctx",
    "dataclasses": "dc",
    "functools": "ft",
    "itertools": "it",
    "argparse": "ap",
    "tqdm": "tq",
    "pathlib": "pathlib_",
    "types": "types_",
    "math": "maths",
}
WHOLE_MODULES = [
    "asyncio",
    "collections",
    "copy",
    "enum",
    "json",
    "logging",
    "os",
    "random",
    "sys",
    "time",
    "torch",
    "unittest.mock",
]


def used_names(module: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.]){re.escape(module)}\.(\w+)")


def respell(rng: Random, module: str, text: str) -> tuple[str, str]:
    """Return the import statement, and the text as it then reads."""
    pattern, alias = used_names(module), ALIASES[module]
    names = sorted(set(pattern.findall(text)))
    parent, _, child = module.rpartition(".")
    renamed = ", ".join(f"{name} as {alias}_{name}" for name in names)
    styles = [(f"import {module}", rf"{module}.\1"), (f"from {module} import {', '.join(names)}", r"\1")] * 4
    styles += [
        (f"import {module} as {alias}", rf"{alias}.\1"),
        (f"from {module} import {renamed}", rf"{alias}_\1"),
    ]
    if module == "torch.profiler":
        styles += [(f"from {parent} import {child}", rf"{child}.\1"), (f"from {module} import *", r"\1")]
    statement, spelling = rng.choice(styles)
    return statement, pattern.sub(spelling, text)


def with_imports(rng: Random, text: str, own_imports: list[str]) -> str:
    statements = []
    for module in ALIASES:
        if used_names(module).search(text):
            statement, text = respell(rng, module, text)
            statements.append(statement)
    statements += [f"import {module}" for module in WHOLE_MODULES if used_names(module).search(text)]
    if used_names("pl").search(text):
        statements.append("import lightning.pytorch as pl")
    source = "\n".join([*sorted(statements), *dict.fromkeys(own_imports), "", text, ""])
    # Lightning is two packages, whose classes do not mix.
    return source.replace("lightning.pytorch", "pytorch_lightning") if rng.random() < 0.25 else source
