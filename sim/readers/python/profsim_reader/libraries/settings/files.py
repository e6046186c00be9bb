"""The YAML, JSON and TOML files that a program loads. The core parses them."""

from __future__ import annotations

import os
import re

from ...machine import Machine
from ...messages import Json
from ...outside import unseen
from ...outside.library import Library
from ...project.defaults import CONFIG_ENDINGS
from ...project.modules import project_root
from ...runtime import containers, text
from ...values.objects import Arguments
from ...values.unknown import MISSING, Unknown, Value, expect

LIBRARY = Library()
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
# YAML libraries disagree about these, and about numbers in other spellings than the plainest.
_DISPUTED = re.compile(r"(?i)yes|no|on|off|[-+.]?\d[\w.:+-]*|[-+]?\.(inf|nan)")


def plain(tree: Json) -> Json:
    """The core marks each scalar: ' for text, = for a bare word, ? if unsettled. `...` stands for unknown."""
    if isinstance(tree, dict):
        return {key: plain(item) for key, item in tree.items()}
    if isinstance(tree, list):
        return list(map(plain, tree))
    mark, word = tree[0], tree[1:]
    if mark != "=":
        return word if mark == "'" else ...
    if word.lower() in _WORDS:
        return _WORDS[word.lower()]
    if re.fullmatch(r"-?(0|[1-9]\d{0,17})(\.\d+)?", word):
        return float(word) if "." in word else int(word)
    return ... if _DISPUTED.fullmatch(word) else word


def plain_config(m: Machine, path: str) -> Json:
    files = m.request.settings_files
    if path not in files:
        answer = m.request.ask({"read": path})
        files[path] = plain(answer["tree"]) if "tree" in answer else MISSING
    return files[path]


def read_config(m: Machine, name: Value) -> Json:
    """MISSING unless the name gives one file, whichever folder the job is started in."""
    if not isinstance(name, str) or not m.request.has_siblings or "folder" in m.world.slots:
        return MISSING
    script = m.request.source.path
    folders = (os.curdir, os.path.dirname(script), project_root(script))
    paths = {os.path.realpath(os.path.join(folder, name)) for folder in folders}
    found = [path for path in paths if os.path.isfile(path)]
    if (
        len(found) != 1
        or not name.endswith(CONFIG_ENDINGS)
        or ("written", os.path.basename(name)) in m.world.slots
    ):
        return MISSING
    tree = plain_config(m, found[0])
    if tree is not MISSING:
        m.note(found[0], f"reads its settings from {os.path.relpath(found[0])} as it is now")
    return tree


def as_value(m: Machine, tree: Json) -> Value:
    m.steps += 1
    if isinstance(tree, dict):
        if "<<" in tree or any(key.lstrip("-").isdecimal() for key in tree):
            return m.unknown()
        return containers.new_dict(m, [(key, as_value(m, item)) for key, item in tree.items()])
    if isinstance(tree, list):
        return containers.new_list(m, [as_value(m, item) for item in tree])
    return m.unknown() if tree is ... else tree


def open_file(m: Machine, arguments: Arguments) -> Value:
    """It stands for the file, and for its text too."""
    name, mode = text.to_text(m, arguments.get(0, "file")), arguments.get(1, "mode", "r")
    file = expect(unseen.outside_result(m, "os", arguments, "File"), Unknown)
    if isinstance(name, str) and mode in ("r", "rb", "rt"):
        file.fields = {"__file__": name}
    elif isinstance(name, str):
        m.write(m.world, ("written", os.path.basename(name)), True)
    return file


def file_named_by(m: Machine, value: Value) -> Value:
    return (getattr(value, "fields", None) or {}).get("__file__") or text.to_text(m, value)


@LIBRARY.model("yaml", "safe_load load full_load unsafe_load", keywords="stream Loader")
@LIBRARY.model("json", "load loads", keywords="")
@LIBRARY.model("tomllib", "load loads", keywords="")
@LIBRARY.model("tomli", "load loads", keywords="")
def _load(m: Machine, arguments: Arguments) -> Value:
    source = arguments.get(0, "stream")
    tree = read_config(m, file_named_by(m, source)) if isinstance(source, Unknown) else MISSING
    return MISSING if tree is MISSING else as_value(m, tree)


@LIBRARY.model("toml", "load", keywords="")
def _load_by_name(m: Machine, arguments: Arguments) -> Value:
    tree = read_config(m, file_named_by(m, arguments.get(0)))
    return MISSING if tree is MISSING else as_value(m, tree)
