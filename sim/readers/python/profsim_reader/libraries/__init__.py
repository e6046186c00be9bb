"""What is known of the packages that programs import. A package's models load when it is first used."""

from __future__ import annotations

import sys
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ..values.objects import Arguments, Instance, Native
from ..values.unknown import MISSING, External, Unknown, Value
from ..words import words

if TYPE_CHECKING:
    from ..machine import Machine
    from .library import Library

_MODULES = {
    "builtins": "standard.builtin_functions",
    "argparse": "standard.flags",
    "contextlib": "standard.contexts",
    "itertools": "standard.iterators",
    "torch": "pytorch.names",
    "accelerate": "trainers.accelerate",
    "profsim": "profiler.safe",
    **dict.fromkeys(("functools", "operator", "typing", "math", "copy", "importlib"), "standard.helpers"),
    **dict.fromkeys(("dataclasses", "pydantic", "collections", "types", "enum"), "standard.records"),
    **dict.fromkeys(
        ("os", "sys", "pathlib", "time", "datetime", "uuid", "socket", "tempfile", "shutil"),
        "standard.system",
    ),
    **dict.fromkeys(("tqdm", "rich"), "progress"),
    **dict.fromkeys(
        ("atexit", "signal", "multiprocessing", "getopt", "hydra", "fire", "absl", "click", "typer", "tyro"),
        "entry_points",
    ),
    "fastcore": "entry_points",
    **dict.fromkeys(("numpy", "torchvision", "timm"), "pytorch.neighbours"),
    **dict.fromkeys(("lightning", "pytorch_lightning"), "trainers.lightning"),
    **dict.fromkeys(("transformers", "trl"), "trainers.transformers"),
}
_STANDARD = frozenset(getattr(sys, "stdlib_module_names", ())) | words("""
    abc argparse atexit builtins collections contextlib copy csv dataclasses datetime enum functools gc glob
    gzip heapq importlib inspect io itertools json logging math multiprocessing operator os pathlib pickle
    pprint random re shutil signal socket statistics string subprocess sys tempfile threading time timeit
    traceback types typing uuid warnings __future__
""")
# They neither call nor keep anything that they are handed.
_SILENT = words("""
    logging loguru warnings pprint json yaml math re os shutil traceback gc IPython
""")
_TRUSTED = words("""
    scipy pandas sklearn matplotlib seaborn PIL cv2 h5py einops torchaudio torchtext torchmetrics torchinfo
    torchsummary torch_geometric dgl datasets tokenizers tiktoken peft diffusers safetensors huggingface_hub
    evaluate wandb mlflow tensorboard tensorboardX omegaconf triton deepspeed apex horovod fairscale
    flash_attn xformers bitsandbytes psutil pynvml tabulate termcolor toml dotenv requests gym gymnasium
    nvtx torch_xla torch_npu typing_extensions pytest
""")
_TRANSPARENT = words("""
    abstractmethod final override overload no_type_check record script jit export ignore unused compile
    disable allow_in_graph custom_fwd custom_bwd autocast rank_zero_only annotate range total_ordering
    deprecated catch skipif
""")


def is_standard(library: str) -> bool:
    return library in _STANDARD


def is_modelled(library: str) -> bool:
    return library in _MODULES


def is_silent(library: str) -> bool:
    return library in _SILENT


@cache
def is_trusted(library: str) -> bool:
    return library in _STANDARD or library in _MODULES or library in _TRUSTED or library in _SILENT


def may_profile(library: str) -> bool:
    """Whether a function of this package that is named for profiling may start a profiler unseen."""
    return not (is_standard(library) or is_silent(library) or is_modelled(library))


def drains_iterators(library: str, name: str) -> bool:
    return library in ("statistics", "math", "collections") or name == "fromiter"


def changes_arguments(library: str, name: str) -> bool:
    return library in ("heapq", "bisect", "operator") or "shuffle" in name or "_object" in name


def is_transparent_decorator(decorator: Unknown) -> bool:
    path = decorator.path if isinstance(decorator, External) else (decorator.fields or {}).get("made_by", "")
    return is_trusted(decorator.library) and path.rpartition(".")[2] in _TRANSPARENT


@cache
def _library(root: str) -> Library | None:
    if root not in _MODULES:
        return None
    library: Library = import_module("." + _MODULES[root], __name__).LIBRARY
    return library


@cache
def _library_of(path: str) -> Library | None:
    root, dot, _ = path.partition(".")
    return _library(root) if dot else None


def has_model(path: str) -> bool:
    library = _library_of(path)
    return library is not None and path in library.models


def external(m: Machine, path: str) -> Value:
    library = _library_of(path)
    path = library.canonical(path) if library else path
    library = _library_of(path)
    patched = m.world.slots.get(("patched", path), MISSING)
    if patched is not MISSING:
        return patched
    if library and path in library.constants:
        return library.constants[path](m)
    value = External(m.here(), path)
    value.present = is_trusted(value.library)
    if library and (path in library.models or value.library == "builtins" or "Profiler" in path):
        value.truth = True
    return m.facts.supplied(value)


def exported_names(module: Value) -> list[str]:
    """The modelled names that `from module import *` brings."""
    prefix = getattr(module, "path", "") + "."
    library = _library_of(prefix)
    paths = [*library.models, *library.constants] if library else []
    return [
        path[len(prefix) :] for path in paths if path.startswith(prefix) and "." not in path[len(prefix) :]
    ]


def call(m: Machine, callee: External, arguments: Arguments) -> Value:
    from ..outside import unseen

    path, library = callee.path, _library_of(callee.path)
    result = MISSING
    if library and path in library.models:
        result = library.models[path](m, arguments)
    elif library:
        result = library.other_calls(m, path, arguments)
    if result is not MISSING:
        return result
    if "profil" in path.lower() and not is_trusted(callee.library):
        m.unseen_profiling = m.unseen_profiling or m.here()
    result = unseen.outside_result(m, callee.library, arguments, path.rpartition(".")[2])
    if isinstance(result, Unknown):
        result.fields = {"made_by": path}
    return result


def inherited(m: Machine, receiver: Value, base: Value, name: str) -> Value:
    """An attribute that an instance or a class has from a base class whose code is not read."""
    from ..outside import unseen

    path = getattr(base, "path", "")
    library, root = _library_of(path), path.partition(".")[0]
    found = library.inherited(m, receiver, path, name) if library else MISSING
    if found is not MISSING or path == "torch.profiler.profile":
        return found
    if name == "__init__" and is_trusted(root) and root not in ("builtins", "threading", "multiprocessing"):
        return Native(lambda m, arguments: unseen.outside_result(m, root, arguments, "") and None)
    member = m.unknown("inherited", root, holds=(receiver,))
    member.present = False
    member.site = (getattr(receiver, "site", None), name)
    if isinstance(receiver, Instance) and not name.startswith("__") and len(m.passes) == 1:
        return m.facts.named(member, f"{receiver.cls.name}.{name}", m.here())
    return member
