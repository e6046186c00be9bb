"""One window's run of PyTorch's recorder."""

from __future__ import annotations

import contextlib
import os
from typing import Any

import torch
from profsim._safe.report import warn
from profsim._safe.trace_file import WindowFacts, scratch_for, write_trace

# The window that each of the user's own file names last got, in this process.
_exports: dict[str, tuple[object, WindowFacts]] = {}


def _version_of(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


class Recording(torch.profiler.profile):
    """A trainer's `on_trace_ready` gets one of these."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.window = WindowFacts("", 0, range(1), True)
        self.device_fault: Exception | None = None
        self.file: str | None = None
        self._identity = object()

    def start_trace(self) -> None:
        """Kernels that earlier steps launched would otherwise run inside the window."""
        device = getattr(torch, self._device_name() or "", None)
        if device is not None and hasattr(device, "synchronize"):
            with contextlib.suppress(Exception):  # a device's fault is the job's to meet
                device.synchronize()
        try:
            super().start_trace()
        except BaseException:
            self._stop_without_device()
            raise

    def stop_trace(self) -> None:
        """After a device's fault PyTorch raises as it waits for the device, and stays on."""
        try:
            super().stop_trace()
        except Exception as error:
            if not self._stop_without_device():
                raise
            self.device_fault = error
        finally:
            self._stop_without_device()

    def events(self) -> Any:
        return super().events()  # type: ignore[no-untyped-call]

    def save(self, path: str) -> None:
        """Write the trace where only this package chooses names."""
        with scratch_for(path) as scratch:
            exported = os.path.join(scratch, "export")
            super().export_chrome_trace(exported)
            write_trace(exported, path, self.window)
        self.file = path

    def export_chrome_trace(self, path: Any, *arguments: Any, **options: Any) -> None:
        """Unlike PyTorch's, it may be called again, makes the folder, and raises if it writes nothing."""
        name = os.fsdecode(path)
        earlier = _version_of(name)
        if self.file is None:
            os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
            super().export_chrome_trace(name, *arguments, **options)
            if getattr(self, "_use_cupti_monitor", False):
                return  # that back end writes in its own time and formats
            if _version_of(name) in (None, earlier):
                raise OSError(f"PyTorch could not write {name}")
        write_trace(self.file or name, name, self.window)
        self.file = os.path.abspath(name)
        identity, window = _exports.get(self.file, (self._identity, self.window))
        _exports[self.file] = self._identity, self.window
        if earlier is not None and identity is not self._identity:
            warn(
                f"the trace of {self.window} has replaced that of {window} in {name}; "
                "put prof.step_num in the file's name, or leave the naming to the profiler"
            )

    def _device_name(self) -> str | None:
        inner: Any = self.profiler
        return "cuda" if getattr(inner, "use_cuda", False) else inner.use_device

    def _stop_without_device(self) -> bool:
        if not torch._C._autograd._profiler_enabled():
            return False
        inner: Any = self.profiler
        devices = {name: getattr(inner, name) for name in ("use_device", "use_cuda") if hasattr(inner, name)}
        vars(inner).update(dict.fromkeys(devices))
        try:
            inner.__exit__(None, None, None)
        finally:
            vars(inner).update(devices)
        return True


class NvtxRecording(Recording):
    """Leaves the capture to Nsight, which `--capture-range=cudaProfilerApi` holds to the window."""

    def prepare_trace(self) -> None:
        self._contexts = contextlib.ExitStack()

    def start_trace(self) -> None:
        with self._contexts as contexts:
            contexts.enter_context(torch.cuda.profiler.profile())
            contexts.callback(self._turn_off)
            contexts.enter_context(torch.autograd.profiler.emit_nvtx(record_shapes=self.record_shapes))
            self._contexts = contexts.pop_all()

    def stop_trace(self) -> None:
        self._contexts.close()

    @staticmethod
    def _turn_off() -> None:
        """`emit_nvtx` also waits for the device first, and stays on if that raises."""
        if torch._C._autograd._profiler_enabled():
            torch.autograd._disable_profiler()
