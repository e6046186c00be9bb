"""profsim's own recorder, through its C interface."""

from __future__ import annotations

import ctypes
from pathlib import Path

_OnProblem = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)


class _Options(ctypes.Structure):
    """`profsim_options` of profsim/profiler.h."""

    _fields_ = (
        ("struct_size", ctypes.c_size_t),
        *((name, ctypes.c_int64) for name in ("wait", "warmup", "active", "repeat", "skip_first")),
        ("skip_first_wait", ctypes.c_int),
        ("folder", ctypes.c_char_p),
        ("rank", ctypes.c_int),
        ("world_size", ctypes.c_int),
        ("worker", ctypes.c_char_p),
        ("gzip", ctypes.c_int),
        ("folder_per_window", ctypes.c_int),
        ("memory_cap_bytes", ctypes.c_size_t),
        ("on_trace", ctypes.c_void_p),
        ("on_problem", _OnProblem),
        ("user_data", ctypes.c_void_p),
    )


class EmbeddedProfiler:
    """Puts a range around each step, without which the host back end would find no work."""

    def __init__(self, device: str, folder: Path, **schedule: int) -> None:
        self.problems: list[str] = []
        self._library = ctypes.CDLL(str(Path(__file__).parents[1] / "bin" / "libprofsim_cuda.so"))
        self._on_problem = _OnProblem(lambda _kind, message, _data: self.problems.append(message.decode()))
        size = ctypes.sizeof(_Options)
        options = _Options(struct_size=size, folder=bytes(folder), on_problem=self._on_problem, **schedule)
        backend = self._call("cupti_backend" if device == "cuda" else "host_backend")
        self._profiler = self._call("start", backend, ctypes.byref(options))

    def step(self) -> None:
        self._call("range_end", self._call("range_begin", self._profiler, b"batch"))
        self._call("step", self._profiler)

    def stop(self) -> None:
        self._call("stop", self._profiler)

    def _call(self, name: str, *arguments: object) -> ctypes.c_void_p:
        function = getattr(self._library, f"profsim_{name}")
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))
