"""Predict what a PyTorch profiler schedule will do, before the job runs.

This module needs no PyTorch. `profsim.lightning` has the parts that do.
"""

from profsim._check import Finding, Prediction, Trace, check
from profsim._native import InputError
from profsim._safe.report import ProfsimWarning

__all__ = ["Finding", "InputError", "Prediction", "ProfsimWarning", "Trace", "check"]
