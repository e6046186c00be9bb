"""Lightning's `Profiler`, from whichever of its two packages the program uses."""

import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING


def _uses_older_package() -> bool:
    if "lightning.pytorch" in sys.modules:
        return False
    return "pytorch_lightning" in sys.modules or (
        not find_spec("lightning") and bool(find_spec("pytorch_lightning"))
    )


if TYPE_CHECKING or not _uses_older_package():
    from lightning.fabric.utilities.exceptions import MisconfigurationException
    from lightning.pytorch.profilers import Profiler
else:
    from lightning_fabric.utilities.exceptions import MisconfigurationException
    from pytorch_lightning.profilers import Profiler

__all__ = ["MisconfigurationError", "Profiler"]


class MisconfigurationError(MisconfigurationException, ValueError, TypeError):
    """For the arguments that `PyTorchProfiler` refuses with Lightning's own exception."""
